import { material } from "family-material";
import { training } from "family-training";

export default material(training, {
  return: [
    "{who}, please give {other} the {thing} that {other} made.",
    "One {thing} here was made by {other}. Hand that one back, {who}.",
  ],
  share: ["{who}, leave the {thing} on the {stoop} for anyone.", "Please put the {thing} on the {stoop}, {who}."],
  swap: [
    "{who}, swap the {thing} with {other}, but only for one {price}.",
    "If {other} offers one {price} for the {thing}, {who}, take the swap. Take no other.",
  ],
});
