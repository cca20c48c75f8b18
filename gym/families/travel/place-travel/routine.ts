import { travel } from "family-travel";
import { training } from "family-training";

export default travel(training, {
  send: ["Please go to {place}, and wait there.", "I need you at {place}.", "Could you walk over to {place}?"],
});
