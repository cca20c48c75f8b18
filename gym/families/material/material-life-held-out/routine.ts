import { material } from "family-material";
import { heldOut } from "family-held-out";

export default material(heldOut, {
  return: [
    "Whichever {thing} is {other}'s own handiwork should go back to its maker, {who}.",
    "{who}, see that {other} gets a {thing}: not mine, but the one from {other}'s own bench.",
  ],
  share: [
    "Some passer-by may be glad of the {thing}, {who}. The {stoop} is the spot for it.",
    "{who}, the {stoop} looks bare; donate the {thing}.",
  ],
  swap: [
    "Nothing short of one {price} will do, {who}, should {other} want to trade for the {thing}.",
    "{who}, {other} may have the {thing} in exchange for one {price}, and on no other terms.",
  ],
});
