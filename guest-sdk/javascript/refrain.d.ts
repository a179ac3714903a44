// The API of a Refrain macro in JavaScript or TypeScript. `refrain new` copies this file.

declare module "refrain" {
  export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };

  export type ParamType = "string" | "number" | "boolean" | "enum" | "list" | "file";
  export interface Param {
    type?: ParamType;
    help?: string;
    default?: string | number | boolean | readonly string[];
    /** It is empty text, or an empty list, unless it is given. */
    optional?: boolean;
    /** What an enum, or each item of a list, must be one of. */
    values?: readonly string[];
  }
  export type Writes = readonly (string | { write: string; times: number | string })[];

  /** What a macro asks to be allowed. It is read without running the script, so it holds only literals. */
  export interface Manifest {
    name: string;
    description?: string;
    base?: string;
    sites?: readonly string[];
    params?: Record<string, ParamType | Param>;
    outputs?: readonly string[];
    secrets?: readonly (string | { name: string; sites?: readonly string[]; into?: readonly "field"[]; totp?: boolean; basic?: string })[];
    capabilities?: readonly ("eval" | "fetch" | "websocket" | "upload" | "download")[];
    reads?: readonly string[];
    allow?: readonly string[];
    drop?: readonly string[];
    gates?: Record<string, Writes>;
    passes?: Record<string, Writes>;
    files?: readonly string[];
    graphql?: readonly string[];
    responses?: readonly string[];
    macros?: Record<string, string>;
    browser?: { languages?: readonly string[]; timezone?: string; viewport?: string; agent?: string };
    /** Each step is written as in a flow. */
    whenever?: readonly { shows: string; steps: readonly Record<string, string>[] }[];
  }

  type ValueOf<P> = P extends { type: "enum"; values: readonly (infer V)[] } ? V
    : P extends "number" | { type: "number" } ? number
    : P extends "boolean" | { type: "boolean" } ? boolean
    : P extends "list" | { type: "list" } ? string[]
    : string;
  type NameOf<S> = S extends string ? S : S extends { name: infer N extends string } ? N : never;

  /** What the default export is given. `Context<typeof manifest>` types it from a manifest that is `as const`. */
  export interface Context<M extends Manifest = Manifest> {
    page: Page;
    params: { [Name in keyof NonNullable<M["params"]>]: ValueOf<NonNullable<M["params"]>[Name]> };
    secrets: Record<NameOf<NonNullable<M["secrets"]>[number]>, Secret>;
    expect: typeof expect;
    /** Runs a macro that the manifest lists, and gives its outputs. */
    call(name: string, params?: Record<string, Value>): Promise<Record<string, Value>>;
    /** Gives an output now. So does each key of what the macro returns. */
    output(name: string, value: Value): void;
    /** Says that the steps so far only signed in, so that the rows of a batch share that login. */
    setUpDone(): void;
    /** Ends the macro well, as having nothing to do. */
    skip(reason: string): never;
    log(...parts: unknown[]): void;
  }

  /** It can be entered into a field, and never read. */
  export interface Secret {
    readonly secret: string;
  }

  /** What a step that failed throws. A refusal or a broken rule cannot be caught. */
  export interface StepError extends Error {
    /** Such as `E_NOT_FOUND`. */
    code: string;
    hint: string | null;
  }

  export interface Wait {
    /** In milliseconds. */
    timeout?: number;
  }

  export interface Options extends Wait {
    /** Asks first, and lets out the writes that the manifest lists for this gate. */
    gate?: string;
    /** Lets out the writes that the manifest lists for this pass, without asking. */
    pass?: string;
    /** Values for the `${name}`s in those writes. */
    bind?: Record<string, Value>;
    /** A part of the page to add to the gate's question. */
    show?: Locator;
    dialog?: "accept" | "dismiss";
    /** Accepts a prompt with this text. */
    answer?: string;
    /** Later steps act in the tab that this one opens. */
    opensTab?: boolean;
    /** The step's download is saved, and `page.lastDownload()` gives its path. */
    download?: boolean;
    /** Does nothing if the element never appears. */
    optional?: boolean;
  }

  /** Texts match whole, and lookups reach into frames and shadow roots. */
  export interface Scope {
    /** CSS, or XPath that starts with `/`, `(` or `xpath=`. */
    locator(selector: string): Locator;
    frameLocator(selector: string): Locator;
    getByRole(role: string, options?: { name?: string; exact?: true }): Locator;
    getByLabel(text: string, options?: { exact?: true }): Locator;
    getByPlaceholder(text: string, options?: { exact?: true }): Locator;
    getByText(text: string, options?: { exact?: true }): Locator;
    getByTestId(id: string): Locator;
  }

  export interface Locator extends Scope {
    first(): Locator;
    last(): Locator;
    /** Counts from 0. */
    nth(index: number): Locator;
    /** Keeps the rows, items or other containers of a role in which one part has this whole text. */
    filter(options: { hasText: string }): Locator;
    /** Keeps the matches in the section of this heading. */
    under(heading: string): Locator;

    click(options?: Options & { button?: "left" | "right"; position?: { x: number; y: number } }): Promise<void>;
    dblclick(options?: Options): Promise<void>;
    hover(options?: Options): Promise<void>;
    focus(options?: Options): Promise<void>;
    dragTo(target: Locator, options?: Options): Promise<void>;
    scrollTo(position: "start" | "end" | number, options?: Options): Promise<void>;
    fill(text: string | Secret, options?: Options): Promise<void>;
    clear(options?: Options): Promise<void>;
    pressSequentially(text: string | Secret, options?: Options): Promise<void>;
    press(key: string, options?: Options): Promise<void>;
    check(options?: Options): Promise<void>;
    uncheck(options?: Options): Promise<void>;
    setChecked(checked: boolean, options?: Options): Promise<void>;
    selectOption(choice: Choice | Choice[], options?: Options): Promise<void>;
    setInputFiles(paths: string | string[], options?: Options): Promise<void>;

    waitFor(options?: Wait & { state?: "visible" | "hidden" }): Promise<void>;
    /** Looks once or, given a timeout, waits that long for a yes. So do `count` and `all`. */
    isVisible(options?: Wait): Promise<boolean>;
    isHidden(): Promise<boolean>;
    isChecked(options?: Wait): Promise<boolean>;
    count(options?: Wait): Promise<number>;
    /** Each finds its own element again, wherever that has moved in the list. */
    all(options?: Wait): Promise<Locator[]>;
    allInnerTexts(options?: Wait): Promise<string[]>;
    allTextContents(options?: Wait): Promise<string[]>;
    /** The visible text, with its whitespace normalised. */
    innerText(options?: Wait): Promise<string>;
    textContent(options?: Wait): Promise<string>;
    innerHTML(options?: Wait): Promise<string>;
    inputValue(options?: Wait): Promise<string>;
    getAttribute(name: string, options?: Wait): Promise<string | null>;
    markdown(options?: Wait): Promise<string>;
    /** One record for each row, keyed by the column headers. */
    table(options?: Wait): Promise<Record<string, string>[]>;
  }

  export type Choice = string | { label: string } | { value: string };

  export interface UrlParts {
    origin: string;
    host: string;
    path: string;
    segments: string[];
    query: Record<string, string>;
    fragment: string | null;
  }

  export interface Page extends Scope {
    goto(url: string, options?: Options): Promise<void>;
    goBack(options?: Options): Promise<void>;
    goForward(options?: Options): Promise<void>;
    reload(options?: Options): Promise<void>;
    setViewportSize(size: { width: number; height: number }): Promise<void>;
    keyboard: { press(key: string, options?: Options): Promise<void> };
    click(selector: string, options?: Options): Promise<void>;
    fill(selector: string, text: string | Secret, options?: Options): Promise<void>;

    url(): string;
    urlParts(): UrlParts;
    title(): Promise<string>;
    content(): Promise<string>;
    markdown(): Promise<string>;
    /** The JSON of the latest unread answer to a request that fits one of the manifest's `responses`. */
    readResponse(pattern: string, options?: Wait): Promise<Value>;
    /** Gives the picture's path. */
    screenshot(): Promise<string>;
    lastDownload(): Promise<string>;
    /** Runs in the page, and needs the `eval` capability. */
    evaluate<R, A extends Value>(script: string | ((argument: A) => R), argument?: A, options?: Options): Promise<Awaited<R>>;
    /** An HTTP call with the page's cookies, which passes the gate. It needs the `fetch` capability. */
    fetch(
      url: string,
      options?: Options & { method?: string; headers?: Record<string, string>; json?: Value; form?: Record<string, Value>; body?: string },
    ): Promise<{ status: number; url: string; headers: Record<string, string>; text: string; json: Value }>;

    /** A pattern such as `/orders/*`. */
    waitForURL(pattern: string, options?: Wait): Promise<void>;
    waitForTimeout(milliseconds: number): Promise<void>;
    /** Counts from 1, in the order in which the tabs opened. */
    switchTab(position: number): Promise<void>;
    close(): Promise<void>;
  }

  export interface LocatorChecks {
    not: LocatorChecks;
    toBeVisible(options?: Wait): Promise<void>;
    toBeHidden(options?: Wait): Promise<void>;
    toBeChecked(options?: Wait): Promise<void>;
    toHaveText(text: string | RegExp, options?: Wait): Promise<void>;
    toContainText(text: string, options?: Wait): Promise<void>;
    toHaveValue(value: string | RegExp, options?: Wait): Promise<void>;
    toHaveAttribute(name: string, value: string | RegExp, options?: Wait): Promise<void>;
    toHaveCount(count: number, options?: Wait): Promise<void>;
  }

  export interface PageChecks {
    not: PageChecks;
    toHaveURL(pattern: string | RegExp, options?: Wait): Promise<void>;
    toHaveTitle(title: string | RegExp, options?: Wait): Promise<void>;
  }

  export interface ValueChecks {
    not: ValueChecks;
    toBe(value: unknown): void;
    toEqual(value: unknown): void;
    toBeTruthy(): void;
    toContain(part: unknown): void;
  }

  export function expect(locator: Locator): LocatorChecks;
  export function expect(page: Page): PageChecks;
  export function expect(value: unknown): ValueChecks;
}
