// The shape of surface.json.

/** What to use in place of something. A key holds one name or several, with spaces between. */
type Advice = Record<string, string>;

interface Signature {
  /** How many come before the options. */
  arguments: number;
  /** Names, and groups of `optionGroups`. */
  options?: string[];
  /** The type of its result, for `refrain lint`. `locators` is a list of them. */
  gives?: string;
}

interface ApiType {
  noun: string;
  /** Another type whose methods it has. */
  includes?: string;
  methods: Record<string, Signature>;
  /** Each with its type. */
  properties?: Record<string, string>;
  /** The locator's methods that it has, with a selector as their first argument. */
  shorthands?: string[];
  instead?: Advice;
}

declare module "refrain:surface.json" {
  const table: { optionGroups: Record<string, string[]>; insteadOfOptions: Advice; insteadOfSelectors: Advice; types: Record<string, ApiType> };
  export default table;
}
