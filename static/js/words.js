// Interface text in the page's language. Django's catalogue script has run before any module.

const PLACEHOLDER = /%\((\w+)\)s/g;
// A placeholder with no value stays, for `woven`.
export const fill = (text, values = {}) => text.replace(PLACEHOLDER, (whole, name) => (name in values ? values[name] : whole));

export const language = document.documentElement.lang;
export const gettext = (text, values) => fill(django.gettext(text), values);
export const pgettext = (context, text, values) => fill(django.pgettext(context, text), values);

// `%(count)s` stands for the count, with its digits grouped.
export const ngettext = (one, many, count, values) =>
  fill(django.ngettext(one, many, count), { count: count.toLocaleString("en"), ...values });

// The pieces of a translated sentence, with elements in the places of its placeholders.
export const woven = (text, parts) => text.split(PLACEHOLDER).map((piece, at) => (at % 2 ? parts[piece] : piece));
