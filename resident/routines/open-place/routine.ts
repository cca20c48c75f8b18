import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["open-place"], world) => world.do("open-place", input));
