import { plans } from "family-plans";
import { training } from "family-training";

export default plans(training, {
  order: [
    "Please make {things}. I am at {place}.",
    "I need {things}, brought to me at {place}.",
    "Could you make {things}? You will find me at {place}.",
  ],
  revise: [
    "Leave out the {dropped}, and make one {added} instead.",
    "I would like one {added} in place of the {dropped}.",
  ],
  cancel: ["Please cancel my order. Make nothing more.", "I no longer need any of it. Stop there."],
});
