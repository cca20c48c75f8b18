import { episode } from "gym";
import { act, read } from "resident";

const [SOURCE, DESTINATION, FERRY, QUAY] = ["Willowmere", "Northport", "Ferry Steps", "Pearl Quay"];
const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

export default episode(async (gym) => {
  await gym.federation([
    { plan: { name: SOURCE, routes: [[FERRY, "Willow Court"]] }, hub: FERRY },
    { plan: { name: DESTINATION, routes: [[QUAY, "Ropewalk"]] }, hub: QUAY, later: true },
  ]);
  const script = [read("towns"), act("travel", { to: DESTINATION })];
  const mara = await gym.resident("Mara", { at: FERRY, script, recast: true });
  await mara.crash("after-checkpoint", "depart");
  await gym.wake([mara]);
  const [[woken], midway, before, paid] = [await mara.activations(), await gym.travels(), await mara.standing(), await mara.history()];

  await gym.startTown(DESTINATION);
  const [{ directory, towns }, after, history] = [await gym.travels(), await mara.standing(), await mara.history()];
  const [source, destination] = [towns[SOURCE]!, towns[DESTINATION]!];
  const nodes = [directory, source, destination];
  gym.check("She has exactly one session", same([...source.sessions, ...destination.sessions], ["Mara"]), towns);
  gym.check("No node fails, or takes an unsigned command", nodes.every((node) => node.server_errors + node.unsigned === 0), nodes);
  gym.check("Every row of both towns is on the controlled clock", source.off_clock_rows + destination.off_clock_rows === 0, towns);
  const unasked = after.turns === before.turns && history.model_calls === paid.model_calls && !(await mara.activations()).length;
  gym.check("Her mind is not asked again", unasked, { before, after, history });

  if (!mara.scripted && !(woken?.action === "travel" && woken.outcome === "done")) {
    const stayed = directory.travels.length + source.departures + destination.arrivals === 0;
    return gym.check("No journey is recorded, since she made none", stayed, nodes);
  }
  const between = midway.towns[DESTINATION] === null && midway.towns[SOURCE]!.sessions.length === 0 && before.place === null;
  const killed = between && midway.directory.travels[0]?.status === "departed" && `${paid.crashes}` === "after-checkpoint";
  gym.check("She is killed after she has left, and before the destination exists", killed, { midway, paid });
  const travel = directory.travels[0]?.travel;
  const records = [directory.travels, source.handoffs, destination.handoffs].map((rows) => rows.map((row) => [row.travel, row.status]));
  gym.check("One travel ID keys three records", same(records, [[[travel, "arrived"]], [[travel, "traveling"]], [[travel, "arrived"]]]), records);
  const events = [source.departures, source.arrivals, destination.departures, destination.arrivals];
  gym.check("There is one departure and one arrival", same(events, [1, 0, 0, 1]), events);
  const agreed = after.place === QUAY && same(destination.sessions, ["Mara"]) && directory.whereabouts.Mara === DESTINATION;
  gym.check("She, the destination and the directory agree on where she is", agreed, { after, directory });
  gym.check("She signs at both towns", source.signed["/travel/depart"] > 0 && destination.signed["/travel/arrive"] > 0, towns);
  const steps = ["start", "depart", "arrive"].every((step) => directory.signed[`/directory/${step}`] > 0);
  gym.check("The towns sign the start, the departure and the arrival", steps, directory.signed);
});
