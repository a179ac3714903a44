// The interfaces of wit/browser.wit that the library uses, as the engine binds them.

interface Handle {
  [Symbol.dispose](): void;
}

interface HostError extends Handle {
  locate(place: string): void;
  code(): string;
  message(): string;
  hint(): string | null;
}

interface HostValue extends Handle {
  asText(): string | null;
  asNumber(): number | null;
  asBoolean(): boolean | null;
  length(): number | null;
  item(index: number): HostValue | null;
  keys(): string[] | null;
  field(key: string): HostValue | null;
}

interface HostTarget extends Handle {
  within(container: HostTarget): void;
  under(heading: string): void;
  nth(position: number): void;
  at(x: number, y: number): void;
  compareAs(comparison: string): void;
  withText(text: string, comparison: string, wanted: boolean): void;
  withInner(inner: HostTarget, wanted: boolean): void;
  withState(state: string, wanted: boolean): void;
  withLevel(level: number): void;
}

interface HostElements extends Handle {
  item(index: number): HostTarget | null;
  text(index: number): HostValue | null;
}

interface HostOptions extends Handle {
  timeout(milliseconds: number): void;
  optional(): void;
  gate(name: string): void;
  pass(name: string): void;
  bind(name: string, data: HostValue): void;
  show(part: HostTarget): void;
  acceptDialog(answer: string | null): void;
  dismissDialog(): void;
  opensTab(): void;
  downloads(): void;
  byLabel(): void;
  byValue(): void;
}

type OnTarget<Result = void> = (on: HostTarget, how: HostOptions) => Result;
type With<Argument, Result = void> = (on: HostTarget, argument: Argument, how: HostOptions) => Result;

type PublicLocator = import("refrain").Locator;
/** The public methods that take only options and return nothing. */
type SimpleMethod = { [Name in keyof PublicLocator]: PublicLocator[Name] extends (options: import("refrain").Options) => Promise<void> ? Name : never }[keyof PublicLocator];
/** A simple action's function has the name of its method, with these exceptions. */
type SimpleFunction = Exclude<SimpleMethod, "dblclick" | "clear" | "waitFor" | "scrollIntoViewIfNeeded"> | "doubleClick" | "rightClick" | "expect" | "expectGone";

declare module "refrain:browser/errors@0.1.0" {
  const errors: { Error: { new (message: string): HostError; unmet(message: string): HostError } };
  export default errors;
}

declare module "refrain:browser/values@0.1.0" {
  const values: {
    Value: {
      fromNothing(): HostValue;
      fromText(text: string): HostValue;
      fromNumber(number: number): HostValue;
      fromBoolean(flag: boolean): HostValue;
      fromList(items: HostValue[]): HostValue;
      fromRecord(fields: [string, HostValue][]): HostValue;
    };
  };
  export default values;
}

declare module "refrain:browser/targets@0.1.0" {
  const targets: { Target: new (kind: string, text: string | null) => HostTarget };
  export default targets;
}

declare module "refrain:browser/secrets@0.1.0" {
  const secrets: { Secret: new (name: string) => Handle };
  export default secrets;
}

declare module "refrain:browser/steps@0.1.0" {
  const steps: { Options: new () => HostOptions };
  export default steps;
}

declare module "refrain:browser/page@0.1.0" {
  const page: Record<SimpleFunction, OnTarget> &
    Record<"readText" | "readValue" | "readTable" | "readHtml" | "readMarkdown" | "readCount" | "readState" | "readBox", OnTarget<HostValue>> &
    Record<"fill" | "typeText" | "pressOn" | "scroll", With<string>> &
    Record<"fillSecret" | "typeSecret", With<Handle>> &
    Record<"goto" | "press" | "typeKeys" | "keyDown" | "keyUp" | "mouseDown" | "mouseUp" | "expectUrl" | "expectLoad", (text: string, how: HostOptions) => void> &
    Record<"back" | "forward" | "reload", (how: HostOptions) => void> &
    Record<"readTitle" | "readUrl" | "readUrlParts" | "screenshot" | "markResponses", (how: HostOptions) => HostValue> & {
      clickWith(on: HostTarget, button: string, count: number, modifiers: string[], how: HostOptions): void;
      mouseMove(x: number, y: number, moves: number, how: HostOptions): void;
      mouseClick(x: number, y: number, button: string, count: number, how: HostOptions): void;
      mouseWheel(x: number, y: number, how: HostOptions): void;
      readNextResponse(mark: number, how: HostOptions): HostValue;
      drag: With<HostTarget>;
      select: With<string[]>;
      readAttribute: With<string, HostValue>;
      isVisible: OnTarget<boolean>;
      findAll: OnTarget<HostElements>;
      isAt(pattern: string, how: HostOptions): boolean;
      readResponse(pattern: string, how: HostOptions): HostValue;
      resize(width: number, height: number, how: HostOptions): void;
      pause(milliseconds: number, how: HostOptions): void;
      fetch(method: string, url: string, data: HostValue, how: HostOptions): HostValue;
      evaluate(script: string, argument: HostValue, how: HostOptions): HostValue;
    };
  export default page;
}

declare module "refrain:browser/tabs@0.1.0" {
  const tabs: { switchTab(position: number, how: HostOptions): void; closeTab(how: HostOptions): void };
  export default tabs;
}

declare module "refrain:browser/files@0.1.0" {
  const files: { upload: With<string[]>; lastDownload(): HostValue };
  export default files;
}

declare module "refrain:browser/invocation@0.1.0" {
  const invocation: {
    param(name: string): HostValue;
    output(name: string, data: HostValue): void;
    log(message: string): void;
    setUpDone(): void;
    skip(reason: string): never;
    fail(cause: HostError): never;
    atPlace(place: string): void;
  };
  export default invocation;
}

declare module "refrain:browser/macros@0.1.0" {
  const macros: { callMacro(name: string, params: HostValue): HostValue };
  export default macros;
}

declare module "refrain:entry" {
  export const manifest: import("refrain").Manifest;
  const run: unknown;
  export default run;
}

interface ErrorConstructor {
  stackTraceLimit: number;
}
