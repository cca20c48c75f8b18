// The invented material of the training tasks. The held-out tasks share none of it.

import type { Material } from "family";

export const training: Material = {
  people: ["Mara", "Ivo", "Tamsin", "Wren", "Osric", "Lena", "Piet", "Runa", "Edda", "Corin"],
  places: [
    "Willow Court", "Footbridge", "Market Hall", "Mill Yard", "Orchard Gate", "Bakehouse", "Chapel Green",
    "Dye Works", "Well Square", "Hay Barn", "Toll House", "Sheep Fold", "Pump Lane", "Old Forge",
  ],
  things: ["clay cup", "oak spoon", "wool scarf", "tin whistle", "reed basket", "wax candle", "linen apron", "iron hook"],
  remarks: ["It was busy at {place} this morning.", "Has anyone been to {place} lately?", "They are painting {place}."],
  size: 0,
};
