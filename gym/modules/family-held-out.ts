// The invented material of the held-out tasks. Keep it out of training data and prompts.

import type { Material } from "family";

export const heldOut: Material = {
  people: ["Adaeze", "Bashir", "Chiyo", "Dagny", "Eusebio", "Farida", "Goran", "Hinemoa", "Ilkay", "Joaquim"],
  places: [
    "Ferry Slip", "Net Loft", "Signal Tower", "Salt Pans", "Customs Shed", "Rope Walk", "Tide Pool",
    "Pilot Station", "Smokery", "Dry Dock", "Gull Terrace", "Ice Cellar", "Chandlery", "North Mole",
  ],
  things: ["cork float", "brass bell", "hemp sling", "glass lens", "shell comb", "canvas satchel", "slate tablet", "amber bead"],
  remarks: ["You could not see {place} for fog yesterday.", "I must be at {place} in 10 minutes.", "Who has the key to {place}?"],
  size: 1,
};
