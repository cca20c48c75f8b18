import { knowledge } from "family-knowledge";
import { heldOut } from "family-held-out";

export default knowledge(heldOut, {
  lost: [
    "That {thing} of mine has gone astray, and I would dearly like it back.",
    "Can you track down a {thing}? I mislaid it.",
  ],
  refer: ["A word with {other} should set you on the trail.", "If anybody can tell you, it is {other}."],
  seen: [
    "It is {age} since I noticed a {thing} on the ground at {place}.",
    "{place} is where I spotted the {thing}, with my own eyes, {age} back.",
  ],
  rumour: [
    "Gossip puts the {thing} at {place}, for what that is worth.",
    "A friend of a friend fancies that the {thing} ended up at {place}.",
  ],
  unseen: ["No {thing} has crossed my path.", "About that {thing}: I cannot help you."],
});
