import { act, type Decision, wait } from "resident";
import { consult, type Errand, named, remember, type Thing } from "./notes";

type Offers = { items: { id: number; offered: number; wanted: number }[] };
type Stoops = { stoops: { name: string; entries: unknown[] }[] };

/** Return, share or swap the thing that the request names. Sharing and swapping take a second reading, so a note. */
export function keeping(errand: Errand): Decision {
  const { name, scene, request, own: [noted] } = errand;
  const [other, sharing] = [named(request, scene.present), /stoop/.test(request)];
  if (noted && sharing) {
    return consult(errand, "stoops", ({ stoops }: Stoops) => {
      const empty = stoops.find(({ entries }) => !entries.length);
      return empty ? act("leave-on-stoop", { stoop: empty.name, object: parseInt(noted) || 0 }) : wait();
    });
  }
  if (noted) {
    return consult(errand, "exchanges", ({ items }: Offers) => {
      const fair = items.find(({ offered, wanted }) => noted === `${wanted} for ${offered}`);
      return fair ? act("answer-offer", { exchange: fair.id, how: "accept" }) : wait();
    });
  }
  const decide = (all: Thing[]) => {
    const things = all.filter((thing) => request.includes(thing.name));
    const [mine, theirs] = [name, other].map((who) => things.find(({ custodian }) => custodian === who));
    if (sharing) return mine ? remember(errand, `${mine.id} to share`) : wait();
    if (/swap|trade|exchange/i.test(request)) return mine && theirs ? remember(errand, `${mine.id} for ${theirs.id}`) : wait();
    const owed = things.find(({ maker }) => maker === other);
    if (!owed || owed.custodian === other) return wait();
    return owed.custodian ? act("give", { object: owed.id, to: other }) : act("pick-up", { object: owed.id });
  };
  return consult(errand, "objects", decide, other);
}
