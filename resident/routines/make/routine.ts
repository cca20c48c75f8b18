import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["make"], world) => world.do("make", input));
