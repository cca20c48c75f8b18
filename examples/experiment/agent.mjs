// An agent in another language. It shouts back whatever it is sent.
const { GYM_URL, GYM_TOKEN } = process.env;

async function town(path, body, key) {
  const headers = { authorization: `Bearer ${GYM_TOKEN}`, "idempotency-key": key ?? "" };
  const response = await fetch(GYM_URL + path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

let after = 0;
// The first POST /turn says "I am ready". Each one ends a turn, and returns at the next.
while (!(await town("/turn", {})).over) {
  for (let more = true; more; ) {
    const page = await town(`/messages?after=${after}`);
    for (const { id, conversation, parts } of page.items) {
      const text = parts.map((part) => part.text ?? "").join(" ").toUpperCase();
      await town("/messages", { conversation, parts: [{ type: "text", text: `${text}!` }] }, `reply-${id}`);
    }
    ({ through: after, more } = page);
  }
}
