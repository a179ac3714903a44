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
    /** As in "1.4.0". */
    version?: string;
    author?: string;
    base?: string;
    /** The host first signs in to `base`, with the person's own flow. */
    signed_in?: boolean;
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

  export interface TextOptions {
    /** `false` matches any part of a text, in any case, as Playwright does by default. */
    exact?: boolean;
  }

  export interface RoleOptions extends TextOptions {
    name?: string | RegExp;
    level?: number;
    checked?: boolean;
    disabled?: boolean;
    expanded?: boolean;
    pressed?: boolean;
    selected?: boolean;
  }

  export interface FilterOptions extends TextOptions {
    /** A string is the whole text of the element, or of any element inside it. */
    hasText?: string | RegExp;
    /** A string is any part of its text, in any case, unless `exact` is true. */
    hasNotText?: string | RegExp;
    has?: Locator;
    hasNot?: Locator;
  }

  /** Strings match whole, only visible elements match, and lookups reach into frames and shadow roots. */
  export interface Scope {
    /** CSS, or XPath that starts with `/`, `(` or `xpath=`. */
    locator(selector: string, options?: FilterOptions): Locator;
    frameLocator(selector: string): Locator;
    getByRole(role: string, options?: RoleOptions): Locator;
    getByLabel(text: string | RegExp, options?: TextOptions): Locator;
    getByPlaceholder(text: string | RegExp, options?: TextOptions): Locator;
    getByText(text: string | RegExp, options?: TextOptions): Locator;
    getByTitle(text: string | RegExp, options?: TextOptions): Locator;
    getByAltText(text: string | RegExp, options?: TextOptions): Locator;
    getByTestId(id: string | RegExp): Locator;
  }

  export interface Point {
    x: number;
    y: number;
  }

  export interface ButtonOptions extends Options {
    button?: "left" | "middle" | "right";
  }

  export interface ClickOptions extends ButtonOptions {
    modifiers?: readonly ("Alt" | "Control" | "ControlOrMeta" | "Meta" | "Shift")[];
    /** From the element's top left corner. */
    position?: Point;
  }

  export interface Locator extends Scope {
    first(): Locator;
    last(): Locator;
    /** Counts from 0. */
    nth(index: number): Locator;
    filter(options: FilterOptions & { visible?: true }): Locator;
    /** Keeps the matches in the section of this heading. */
    under(heading: string): Locator;
    /** Later lookups stay inside this frame. */
    contentFrame(): Locator;

    click(options?: ClickOptions & { clickCount?: 1 | 2 | 3 }): Promise<void>;
    dblclick(options?: ClickOptions): Promise<void>;
    hover(options?: Options & { position?: Point }): Promise<void>;
    focus(options?: Options): Promise<void>;
    dragTo(target: Locator, options?: Options & { sourcePosition?: Point; targetPosition?: Point }): Promise<void>;
    scrollIntoViewIfNeeded(options?: Options): Promise<void>;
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

    waitFor(options?: StateWait): Promise<void>;
    /** Looks once or, given a timeout, waits that long for a yes. So do `count` and `all`. */
    isVisible(options?: Wait): Promise<boolean>;
    isHidden(): Promise<boolean>;
    isChecked(options?: Wait): Promise<boolean>;
    isEnabled(options?: Wait): Promise<boolean>;
    isDisabled(options?: Wait): Promise<boolean>;
    isEditable(options?: Wait): Promise<boolean>;
    /** In pixels of the window. */
    boundingBox(options?: Wait): Promise<Point & { width: number; height: number }>;
    count(options?: Wait): Promise<number>;
    /** Each finds its own element again, wherever that has moved in the list. */
    all(options?: Wait): Promise<Locator[]>;
    allInnerTexts(options?: Wait): Promise<string[]>;
    allTextContents(options?: Wait): Promise<string[]>;
    /** The visible text, with its whitespace normalised. */
    innerText(options?: Wait): Promise<string>;
    textContent(options?: Wait): Promise<string>;
    innerHTML(options?: Wait): Promise<string>;
    /** Of a `<select>`, the label that it shows. */
    inputValue(options?: Wait): Promise<string>;
    getAttribute(name: string, options?: Wait): Promise<string | null>;
    markdown(options?: Wait): Promise<string>;
    /** One record for each row, keyed by the column headers. */
    table(options?: Wait): Promise<Record<string, string>[]>;
  }

  export interface StateWait extends Wait {
    /** `attached` means `visible`, and `detached` means `hidden`. */
    state?: "visible" | "hidden" | "attached" | "detached";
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

  /** Keys go wherever the focus is. */
  export interface Keyboard {
    press(key: string, options?: Options): Promise<void>;
    type(text: string, options?: Options): Promise<void>;
    down(key: string, options?: Options): Promise<void>;
    up(key: string, options?: Options): Promise<void>;
  }

  /** Points are pixels of the window. No button goes down on a page that holds a secret. */
  export interface Mouse {
    /** `steps` is at most 100. */
    move(x: number, y: number, options?: Options & { steps?: number }): Promise<void>;
    down(options?: ButtonOptions): Promise<void>;
    up(options?: ButtonOptions): Promise<void>;
    click(x: number, y: number, options?: ButtonOptions & { clickCount?: 1 | 2 | 3 }): Promise<void>;
    dblclick(x: number, y: number, options?: ButtonOptions): Promise<void>;
    wheel(x: number, y: number, options?: Options): Promise<void>;
  }

  export interface Request {
    url(): string;
    method(): string;
  }

  export interface Response {
    url(): string;
    status(): number;
    ok(): boolean;
    json(): Promise<Value>;
    request(): Request;
  }

  export type LoadState = "domcontentloaded" | "load" | "networkidle";

  export interface NavigationOptions extends Options {
    /** Waits for this too, after the step's own effects have ended. */
    waitUntil?: LoadState | "commit";
  }

  type Shorthand =
    | "click" | "dblclick" | "hover" | "focus" | "fill" | "press" | "check" | "uncheck" | "setChecked" | "selectOption" | "setInputFiles"
    | "isVisible" | "isHidden" | "isChecked" | "isEnabled" | "isDisabled" | "isEditable"
    | "innerText" | "textContent" | "innerHTML" | "inputValue" | "getAttribute";
  /** `page.click(selector)` is `page.locator(selector).click()`, and so on. */
  export type Shorthands = { [Name in Shorthand]: (selector: string, ...rest: Parameters<Locator[Name]>) => ReturnType<Locator[Name]> };

  export interface Page extends Scope, Shorthands {
    goto(url: string, options?: NavigationOptions): Promise<void>;
    goBack(options?: NavigationOptions): Promise<void>;
    goForward(options?: NavigationOptions): Promise<void>;
    reload(options?: NavigationOptions): Promise<void>;
    setViewportSize(size: { width: number; height: number }): Promise<void>;
    keyboard: Keyboard;
    mouse: Mouse;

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
    waitForURL(pattern: string | RegExp, options?: Pick<NavigationOptions, "timeout" | "waitUntil">): Promise<void>;
    waitForLoadState(state?: LoadState, options?: Wait): Promise<void>;
    /** Call it before the step, and await it after. It sees only the requests that fit the manifest's `responses`. */
    waitForResponse(wanted: string | RegExp | ((response: Response) => boolean | Promise<boolean>), options?: Wait): Promise<Response>;
    /** Gives the first match. */
    waitForSelector(selector: string, options?: StateWait): Promise<Locator>;
    waitForTimeout(milliseconds: number): Promise<void>;
    /** Counts from 1, in the order in which the tabs opened. */
    switchTab(position: number): Promise<void>;
    close(): Promise<void>;
  }

  export interface TextWait extends Wait {
    ignoreCase?: boolean;
  }

  export interface LocatorChecks {
    not: LocatorChecks;
    toBeVisible(options?: Wait & { visible?: boolean }): Promise<void>;
    toBeHidden(options?: Wait): Promise<void>;
    toBeChecked(options?: Wait & { checked?: boolean }): Promise<void>;
    toBeEnabled(options?: Wait & { enabled?: boolean }): Promise<void>;
    toBeDisabled(options?: Wait): Promise<void>;
    toBeEditable(options?: Wait & { editable?: boolean }): Promise<void>;
    toBeFocused(options?: Wait): Promise<void>;
    toBeEmpty(options?: Wait): Promise<void>;
    /** An array has one text for each match, in order. */
    toHaveText(text: string | RegExp | readonly (string | RegExp)[], options?: TextWait): Promise<void>;
    /** An array has parts of some of the matches, in order. */
    toContainText(text: string | RegExp | readonly (string | RegExp)[], options?: TextWait): Promise<void>;
    /** A `<select>` has both its option's label and its value. */
    toHaveValue(value: string | RegExp, options?: Wait): Promise<void>;
    toHaveAttribute(name: string, value: string | RegExp, options?: TextWait): Promise<void>;
    toHaveAttribute(name: string, options?: Wait): Promise<void>;
    toHaveClass(classes: string | RegExp, options?: Wait): Promise<void>;
    toContainClass(classes: string, options?: Wait): Promise<void>;
    toHaveId(id: string | RegExp, options?: Wait): Promise<void>;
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
    toStrictEqual(value: unknown): void;
    toMatchObject(value: object): void;
    toBeTruthy(): void;
    toBeFalsy(): void;
    toBeNull(): void;
    toBeUndefined(): void;
    toBeDefined(): void;
    toContain(part: unknown): void;
    toContainEqual(item: unknown): void;
    toMatch(pattern: string | RegExp): void;
    toHaveLength(length: number): void;
    toHaveProperty(path: string | string[], ...value: [unknown?]): void;
    toBeGreaterThan(limit: number): void;
    toBeGreaterThanOrEqual(limit: number): void;
    toBeLessThan(limit: number): void;
    toBeLessThanOrEqual(limit: number): void;
    toBeCloseTo(number: number, digits?: number): void;
  }

  export function expect(locator: Locator, message?: string): LocatorChecks;
  export function expect(page: Page, message?: string): PageChecks;
  export function expect(value: unknown, message?: string): ValueChecks;
}
