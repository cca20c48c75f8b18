import { episode, type Socket } from "gym";

const inbox = async (socket: Socket) => (await socket.arrived()).map((message) => message.from).join(" ");

export default episode(async (gym) => {
  await gym.town({ routes: [["North Bank", "South Bank"]], capabilities: ["conversations"] });
  const mara = await gym.actor("Mara", { at: "North Bank" });
  const ivo = await gym.actor("Ivo", { at: "North Bank" });
  const nell = await gym.actor("Nell", { at: "South Bank" });
  const oren = await gym.actor("Oren", { at: "South Bank" });
  const chair = await mara.open(ivo, nell);
  const [north, south] = [ivo.socket(chair), nell.socket(chair)];

  await chair.send("Shall we mend the footbridge?", { type: "data", data: { planks: 12 } });
  const [{ parts }] = [await south.receive(), await north.receive()];
  gym.check("The motion crosses the river whole", parts.length === 2, parts);
  const refusal = await oren.socket(chair).send("I object.").then(() => "none", (error) => error.code);
  gym.check("An outsider is refused", refusal === "not_a_participant", refusal);

  const flood = await gym.partition([[mara, ivo], [nell]], { hold: true });
  await north.send("Aye.");
  await south.send("Aye, from the south.");
  await chair.send("We wait for the south.");
  await gym.advance("1h");
  let heard = [await inbox(chair), await inbox(south)];
  gym.check("Each bank hears only itself", `${heard}` === "Ivo,", heard);
  const silence = await south.receive().then(() => "none", (error) => error.code);
  gym.check("Waiting across the partition fails, and does not hang", silence === "no_message", silence);

  await flood.heal();
  heard = [await inbox(chair), await inbox(south)];
  gym.check("Once it heals, both banks catch up in order", `${heard}` === "Nell,Ivo Mara", heard);
});
