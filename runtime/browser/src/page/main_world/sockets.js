// Runs in the main world of each page and worker, and holds outgoing WebSocket messages until the
// host has judged it. The host calls this function with a token that no other script can know.
//
// Later scripts can change prototypes, so the real `send` is reached only through what is captured
// here, and it sends only what the host hands back. A worker runs this before it has global functions such as `atob`.

/* exported holdMessages */

/** @param {string} token */
function holdMessages(token) {
  "use strict";
  const report = /** @type {((text: string) => void) | undefined} */ (Reflect.get(globalThis, "refrainMessage"));
  if (!report || !Reflect.deleteProperty(globalThis, "refrainMessage") || "refrainRelease" in globalThis) return;
  // WebSocketStream would bypass this, and few pages need it.
  Reflect.deleteProperty(globalThis, "WebSocketStream");

  const { apply } = Reflect;
  const [Bytes, { charCodeAt }, { prototype }] = [Uint8Array, String.prototype, WebSocket];
  const { send, close } = prototype;
  const getter = (/** @type {string} */ name) => /** @type {() => unknown} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
  const [urlOf, stateOf] = [getter("url"), getter("readyState")];
  const [CONNECTING, OPEN] = [0, 1];

  /** @typedef {{ waiting: number, closing: unknown[] | null, reading: Promise<unknown> | null }} Queue */
  /** @type {WeakMap<WebSocket, Queue>} */
  const queues = new WeakMap();
  /** The socket of each held message, by its number. @type {Record<number, WebSocket>} */
  const held = Object.create(null);
  let count = 0;
  /** When each held message was sent, by its number. @type {Map<number, number>} */
  const times = new Map();
  /** A navigation that waits for the messages that came just before it. @type {{ awaited: Set<number>, go: () => void } | null} */
  let leaving = null;
  const JUST_BEFORE = 100;

  /** @param {ArrayBufferLike | ArrayBufferView} data */
  function base64Of(data) {
    const bytes = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
    let text = "";
    for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return btoa(text);
  }

  /** @param {WebSocket} socket @param {Queue} queue @param {unknown} data */
  function hold(socket, queue, data) {
    const kind = Object.prototype.toString.call(data);
    const isBlob = kind === "[object Blob]" || kind === "[object File]";
    const isBinary = isBlob || kind === "[object ArrayBuffer]" || ArrayBuffer.isView(data);
    // The page may change its buffer as soon as `send` returns.
    const payload = isBlob ? /** @type {Blob} */ (data).arrayBuffer().then(base64Of) : isBinary ? base64Of(/** @type {ArrayBuffer} */ (data)) : `${data}`.toWellFormed();
    const number = (count += 1);
    held[number] = socket;
    times.set(number, Date.now());
    queue.waiting += 1;
    const tell = (/** @type {string} */ text) => report?.(JSON.stringify({ number, url: apply(urlOf, socket, []), isBinary, payload: text }));
    if (typeof payload === "string" && !queue.reading) return tell(payload);
    // A blob takes time to read, and later messages must not overtake it.
    const reading = Promise.all([payload, queue.reading]).then(([text]) => tell(text), () => release(token, number, "", null, false));
    queue.reading = reading;
    reading.finally(() => queue.reading === reading && (queue.reading = null));
  }

  /**
   * Sends `payload` in place of a held message, or discards the message if it is `null`. Binary has one character per byte.
   * @param {string} proof @param {number} number @param {string} url @param {string | null} payload @param {boolean} isBinary
   */
  function release(proof, number, url, payload, isBinary) {
    const socket = held[number];
    if (proof !== token) return "closed";
    if (!socket) return leave(), "closed";
    delete held[number];
    const isSent = payload !== null && apply(urlOf, socket, []) === url && apply(stateOf, socket, []) === OPEN;
    if (isSent) {
      const text = isBinary ? payload : "";
      const bytes = new Bytes(text.length);
      for (let at = 0; at < text.length; at += 1) bytes[at] = apply(charCodeAt, text, [at]);
      apply(send, socket, [isBinary ? bytes : payload]);
    }
    const queue = queues.get(socket);
    if (queue && (queue.waiting -= 1) === 0 && queue.closing) apply(close, socket, queue.closing);
    times.delete(number);
    const isAwaited = leaving?.awaited.delete(number) && leaving.awaited.size === 0;
    if (!isSent) return leave(), "closed";
    // The host calls again once it has seen the server's reply.
    return isAwaited ? "leaving" : queue?.closing ? "last" : "sent";
  }

  function leave() {
    if (leaving?.awaited.size === 0) leaving.go();
  }

  // Delay a navigation until recent messages are released, as the host cannot reach an unloading page.
  const { navigation } = /** @type {{navigation?: EventTarget & Record<string, any>}} */ (globalThis);
  navigation?.addEventListener("navigate", (event) => {
    const { destination, formData, navigationType, downloadRequest, sourceElement, info } = /** @type {Event & Record<string, any>} */ (event);
    const [isReplay, awaited] = [leaving?.awaited.size === 0, [...times].filter(([, at]) => Date.now() - at < JUST_BEFORE)];
    leaving = null;
    const canReplay = !formData && downloadRequest === null && navigationType !== "traverse" && !sourceElement?.matches("[rel~=noreferrer],[referrerpolicy]");
    if (isReplay || !awaited.length || destination.sameDocument || !canReplay) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const options = { state: destination.getState(), info };
    const go = () => (navigationType === "reload" ? navigation.reload(options) : navigation.navigate(destination.url, { ...options, history: navigationType }));
    leaving = { awaited: new Set(awaited.map(([number]) => number)), go };
    report("leaving");
  });

  Object.defineProperty(globalThis, "refrainRelease", { value: release });
  Object.assign(prototype, {
    /** @this {WebSocket} @param {unknown} data */
    send(data) {
      const state = apply(stateOf, this, []);
      if (state === CONNECTING) throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
      const queue = queues.get(this) ?? { waiting: 0, closing: null, reading: null };
      queues.set(this, queue);
      if (state === OPEN && !queue.closing) hold(this, queue, data);
    },
    /** Delays the close until held messages are released. @this {WebSocket} @param {...unknown} reasons */
    close(...reasons) {
      const queue = queues.get(this);
      if (queue?.waiting) queue.closing ??= reasons;
      else apply(close, this, reasons);
    },
  });
}
