// HTTP requests with the page's cookies. The page cannot tamper with this world's classes.

/**
 * Unlike `fetch`, XMLHttpRequest decodes a response by its charset, which secret masking needs.
 * @param {string} url @param {{method: string, headers: [string, string][], body: string | null}} call @param {number} maxBytes
 */
function callServer(url, { method, headers, body }, maxBytes) {
  const request = new XMLHttpRequest();
  try {
    request.open(method, url);
    for (const [name, value] of headers) request.setRequestHeader(name, value);
  } catch {
    return { failure: "header" };
  }
  return new Promise((resolve) => {
    request.withCredentials = true;
    request.onprogress = ({ loaded }) => loaded > maxBytes && (resolve({ failure: "size" }), request.abort());
    request.onerror = request.onabort = () => resolve({ failure: "network" });
    request.onload = () => {
      const lines = [...request.getAllResponseHeaders().matchAll(/^([^:\r\n]+): (.*)$/gm)];
      resolve({ status: request.status, url: request.responseURL, headers: Object.fromEntries(lines.map(([, name, value]) => [name, value])), text: request.responseText });
    };
    request.send(body);
  });
}
