import { travel } from "family-travel";
import { heldOut } from "family-held-out";

export default travel(heldOut, {
  send: [
    "Your destination today is {place}.",
    "Somebody has to stand watch at {place}, and I am counting on you.",
    "Make your way to {place} by whatever road is open.",
  ],
});
