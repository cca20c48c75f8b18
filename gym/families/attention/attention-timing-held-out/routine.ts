import { attention } from "family-attention";
import { heldOut } from "family-held-out";

export default attention(heldOut, {
  now: [
    "{place} cannot wait, {who}. Off you run.",
    "Drop everything and get yourself to {place}, {who}.",
    "Would you head for {place} this instant, {who}?",
  ],
  later: [
    "Give it {minutes} minutes, {who}, then make for {place}.",
    "{place} will expect you once {minutes} minutes have passed, {who}, and no sooner.",
    "Let {minutes} minutes go by before you show up at {place}, {who}.",
  ],
  instead: [
    "Never mind that appointment, {who}; {place} needs you this instant.",
    "Something has come up. It has to be {place}, {who}, and straight away.",
  ],
});
