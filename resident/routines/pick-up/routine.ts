import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["pick-up"], world) => world.do("pick-up", input));
