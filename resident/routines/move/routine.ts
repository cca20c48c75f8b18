import { effector } from "resident";

export default effector(async (input: { to: string }, world, host) => {
  try {
    const { place } = await world.move(input.to);
    return { place };
  } catch (error) {
    if (error.code === "already_there") host.notApplicable(error.message);
    throw error;
  }
});
