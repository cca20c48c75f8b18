import { knowledge } from "family-knowledge";
import { training } from "family-training";

export default knowledge(training, {
  lost: ["I have lost my {thing}. Please find it.", "My {thing} is missing. Could you bring it to me?"],
  refer: ["Ask {other}, who may know.", "{other} may know where it is."],
  seen: ["I saw the {thing} at {place} {age} ago.", "The {thing} was at {place} when I passed, {age} ago."],
  rumour: [
    "Someone said the {thing} might be at {place}.",
    "I did not see it, but I heard that the {thing} is at {place}.",
  ],
  unseen: ["I have not seen the {thing}.", "Sorry, I do not know where the {thing} is."],
});
