// An HTTP call with the page's cookies. This world's `fetch` is out of the page's reach.

/** @param {string} url @param {{method: string, headers: [string, string][], body: string | null}} call @param {number} maxBytes */
async function callServer(url, call, maxBytes) {
  let request;
  try {
    request = new Request(url, { ...call, credentials: "include", cache: "no-store" });
  } catch {
    return { failure: "header" };
  }
  try {
    const response = await fetch(request);
    const [reader, decoder] = [response.body?.getReader(), new TextDecoder()];
    let [text, size] = ["", 0];
    for (let part; (part = (await reader?.read())?.value); ) {
      if ((size += part.length) > maxBytes) return await reader?.cancel(), { failure: "size" };
      text += decoder.decode(part, { stream: true });
    }
    return { status: response.status, url: response.url, headers: Object.fromEntries(response.headers), text: text + decoder.decode() };
  } catch {
    return { failure: "network" };
  }
}
