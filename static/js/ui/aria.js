/** Firefox before 119 has the ARIA attributes, but not the properties that stand for them. */

export const ARIA_PROPERTIES = [
  "ariaCurrent",
  "ariaDisabled",
  "ariaInvalid",
  "ariaLabel",
  "ariaLive",
  "ariaPressed",
];

export function reflectAria() {
  for (const property of ARIA_PROPERTIES.filter((name) => !(name in Element.prototype))) {
    const attribute = property.toLowerCase().replace("aria", "aria-");
    Object.defineProperty(Element.prototype, property, {
      get() {
        return this.getAttribute(attribute);
      },
      set(value) {
        if (value == null) this.removeAttribute(attribute);
        else this.setAttribute(attribute, value);
      },
    });
  }
}
