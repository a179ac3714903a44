/** `live.rs` wraps the recorder's scripts in this function, so that they run only once it is called. */
declare function loadRecorder(): void;
