import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["offer"], world) => world.do("offer", input));
