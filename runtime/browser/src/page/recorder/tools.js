// The buttons that a bar can have. The host says which it has.

/** @typedef {keyof typeof PANEL_TOOLS} ToolName */

const PANEL_TOOLS = {
  undo: { label: "Undo", icon: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7", tip: "Take back the last step" },
  pause: { label: "Pause", icon: "M5.5 3v10M10.5 3v10", tip: "Leave out what you do next" },
  check: { label: "Check", icon: "M3 8.5l3.5 3.5L13 4.5", tip: "Click a text that must be there on every run" },
  read: { label: "Read", icon: "M3.5 5V3h9v2M8 3v10M6 13h4", tip: "Click a value to make it an output" },
  table: { label: "Table", icon: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 3v10", tip: "Click a table to make it an output" },
  pages: { label: "Pages", icon: "M3.5 3.5L8 8l-4.5 4.5M8.5 3.5L13 8l-4.5 4.5", tip: "After Table and a click on “Next”: read all its pages" },
  gate: { label: "Gate", icon: "M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4z", tip: "Ask for approval before the last step" },
  run: { label: "Run", icon: "M5 3l8 5-8 5z", tip: "Make this step, and go on" },
  step: { label: "Step", icon: "M4 3l6 5-6 5zM12.5 3v10", tip: "Make this step, and pause at the next" },
  skip: { label: "Skip", icon: "M2.5 11a5.5 5.5 0 0111 0M10.5 9.5l3 1.5 1-3", tip: "You have done this step by hand, so go on after it" },
  pick: { label: "Pick", icon: "M8 1.5v3M8 11.5v3M1.5 8h3M11.5 8h3M8 4a4 4 0 100 8 4 4 0 000-8", tip: "Click the element that this step should use" },
  record: { label: "Record", icon: "M8 3a5 5 0 100 10A5 5 0 008 3M8 7a1 1 0 100 2 1 1 0 000-2", tip: "Record steps in place of this one, or beside it" },
  stop: { label: "Stop", icon: "M4 4h8v8H4z", tip: "End the run" },
  fewer: { label: "Fewer", icon: "M3.5 8h9", tip: "Replace one step fewer" },
  more: { label: "More", icon: "M3.5 8h9M8 3.5v9", tip: "Replace one step more" },
  keep: { label: "Keep", icon: "M3 8.5l3.5 3.5L13 4.5", tip: "Write this into the flow, and go on" },
  done: { label: "Done", icon: "M3 8.5l3.5 3.5L13 4.5", tip: "End the recording, and see the change" },
  cancel: { label: "Cancel", icon: "M4 4l8 8M12 4l-8 8", tip: "Leave the flow as it is" },
};
