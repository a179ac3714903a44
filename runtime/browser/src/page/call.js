// An HTTP call with the page's cookies. This world's classes are out of the page's reach.

/**
 * Unlike `fetch`, an XMLHttpRequest decodes an answer by its charset, without which a secret in it would not be recognised.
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
