import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["leave"], world) => world.do("leave", input));
