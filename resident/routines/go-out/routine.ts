import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["enter"], world) => world.do("enter", input));
