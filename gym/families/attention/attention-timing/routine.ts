import { attention } from "family-attention";
import { training } from "family-training";

export default attention(training, {
  now: [
    "{who}, go to {place} right now, please.",
    "Quick, {who}, you are needed at {place}!",
    "{who}, hurry over to {place}.",
  ],
  later: [
    "{who}, please be at {place} in {minutes} minutes.",
    "In {minutes} minutes, {who}, go over to {place}.",
    "No rush, {who}: you are wanted at {place} {minutes} minutes from now.",
  ],
  instead: ["{who}, change of plan: go to {place} right now instead.", "Forget what I said, {who}. Hurry to {place}!"],
});
