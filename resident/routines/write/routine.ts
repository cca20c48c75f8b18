import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["write"], world) => world.do("write", input));
