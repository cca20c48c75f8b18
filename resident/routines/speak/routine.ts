import { effector } from "resident";

export default effector(async (input: { text: string }, world, host) => {
  const text = input.text.trim();
  if (!text) host.notApplicable("There is nothing to say.");
  const { place } = await world.speak(text);
  return { place };
});
