from gym import Catalog, Cluster, Operational, RunSpec, Story, execute


class Told(Story):
    tag = "test.told/v1"
    text: str


class Noise(Operational):
    tag = "test.noise/v1"


EVENTS = Catalog(Told, Noise)
READY = """const {GYM_URL, GYM_TOKEN} = process.env;
await fetch(GYM_URL + '/turn', {method: 'POST', headers: {authorization: 'Bearer ' + GYM_TOKEN}})"""
NO_TOWN = Cluster(plan=None)


def executed(program, seed=0, **spec):
    return execute(RunSpec("test.run/v1", program, [EVENTS], **spec), seed)


def tags(ledger, prefix):
    return [line.tag.removeprefix(prefix).removesuffix("/v1") for line in ledger.lines() if line.tag.startswith(prefix)]
