/** `session/observer.rs` wraps the recorder's scripts in this function, to run them on demand. */
declare function loadRecorder(): void;
