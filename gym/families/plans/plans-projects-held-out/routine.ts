import { plans } from "family-plans";
import { heldOut } from "family-held-out";

export default plans(heldOut, {
  order: [
    "Wanted at {place}, into my own hands: {things}.",
    "Look for me at {place} as soon as you have {things} ready.",
    "My list comes to {things}; delivery is to me, at {place}.",
  ],
  revise: [
    "On reflection one {added} would suit me better than the {dropped}. The rest stands.",
    "Strike the {dropped} from my list and put one {added} on it.",
  ],
  cancel: ["The whole commission is off, so down tools.", "Scrap my list; the buyer has pulled out."],
});
