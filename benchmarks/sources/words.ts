export default async function (input: { title: string; paths: string[] }, host: Host) {
  let words = input.title.split(/\s+/).length;
  for (const path of input.paths) {
    const { text } = await host.call("files.read", { root: "data", path });
    words += text.split(/\s+/).length;
  }
  return { title: input.title.toUpperCase(), words };
}
