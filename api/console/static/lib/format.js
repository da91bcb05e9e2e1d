// Numbers and times, as people read them.

export const NOTHING = "–";

export const number = (value) => value.toLocaleString("en");
export const decimal = (value) => (value === null ? NOTHING : minus(value.toFixed(2)));
export const signed = (value) => (value >= 0.005 ? "+" : "") + decimal(value);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (code) => capital(code.replaceAll("_", " "));

/** A share that is neither none nor all gets as many decimals as it takes not to look so. */
export function percent(share) {
  let shown = Math.round(share * 100);
  for (let places = 1; share > 0 && share < 1 && shown % 100 === 0 && places < 20; places++) {
    shown = Number((share * 100).toFixed(places));
  }
  return `${shown.toLocaleString("en", { maximumFractionDigits: 20 })}%`;
}

/** "a, b and c". Falsy items are left out. */
export const series = (items) => new Intl.ListFormat("en-GB").format(items.filter(Boolean));

export function count(amount, one, many = `${one}s`) {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

export function duration(seconds) {
  if (seconds < 1) return `${Number((seconds * 1000).toPrecision(2))} ms`;
  if (seconds < 120) return `${Number(seconds.toPrecision(seconds < 10 ? 2 : 3))} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return `${Math.round(seconds / 3600)} h`;
}

export function date(time, options = {}) {
  const parts = { year: "numeric", month: "short", day: "numeric", ...options };
  return new Date(time).toLocaleString("en", parts);
}

export function moment(time) {
  const isThisYear = new Date(time).getFullYear() === new Date().getFullYear();
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  return date(time, { ...clock, year: isThisYear ? undefined : "numeric" });
}

function minus(text) {
  return text === "-0.00" ? "0.00" : text.replace("-", "−");
}
