import { closeBooks, episode } from "gym";
import { carryOn, wait } from "resident";

export default episode(async (gym) => {
  await gym.town({ routes: [["Willow Court", "Footbridge"]] });
  const plans = carryOn("Let the glaze dry, and then look at it.", 2 * 86_400);
  const mara = await gym.resident("Mara", { at: "Willow Court", plans, script: [wait()], recast: true });
  const { appointment } = await mara.standing();

  await gym.advance("47h");
  const [{ portable }, restarted] = [await mara.restart(), await mara.standing()];
  const kept = portable && appointment !== null && restarted.appointment === appointment && restarted.queued === appointment;
  gym.check("Her appointment outlasts a restart from the hearth", kept, restarted);

  await gym.mark("before-return");
  await mara.crash("after-checkpoint");
  await gym.advance("1h");
  const [{ offers, crashes, model_calls }, woken, after] = [await mara.history(), await mara.activations(), await mara.standing()];
  const [first, second] = offers;
  gym.check("Her host dies before it acknowledges the return", `${crashes}` === "after-checkpoint", crashes);
  const again = offers.length === 2 && first.appointment === second.appointment && offers.every(({ at }) => at === appointment);
  gym.check("The queue offers the same return again", again, offers);
  gym.check("The second offer is already processed", first?.outcome === "processed" && second?.outcome === "already_processed", offers);
  const turns = woken[0]?.read ? 2 : 1;
  gym.check("It costs no model call", woken.length === 1 && after.turns === turns && model_calls <= turns, { woken, after, model_calls });
  gym.check("The return then leaves the queue", after.queued === after.appointment && after.queued !== appointment, after);
  await closeBooks(gym, mara);
});
