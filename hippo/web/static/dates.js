// A day is "YYYY-MM-DD" in the user's own time zone.

const FORMATS = {
  long: { weekday: "long", day: "numeric", month: "long" },
  short: { day: "numeric", month: "short", year: "numeric" },
  month: { month: "long", year: "numeric" },
  shortMonth: { month: "short" },
  weekday: { weekday: "short" },
  time: { hour: "2-digit", minute: "2-digit" },
  moment: { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" },
};
// A formatter is slow to make, and a list formats many dates.
const FORMATTERS = Object.fromEntries(
  Object.entries(FORMATS).map(([name, options]) => [name, new Intl.DateTimeFormat(undefined, options)]),
);
const DAY = /^[1-9]\d{3}-\d\d-\d\d$/;

/** Noon, because daylight saving can remove a midnight. */
export function dateOf(dayOrMoment) {
  return new Date(DAY.test(dayOrMoment) ? `${dayOrMoment}T12:00` : dayOrMoment);
}

export function dayOf(moment) {
  const date = dateOf(moment);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

export function today() {
  return dayOf(Date.now());
}

export function isDay(text) {
  return DAY.test(text) && dayOf(text) === text;
}

export function addDays(day, count) {
  const date = dateOf(day);
  return dayOf(date.setDate(date.getDate() + count));
}

/** Monday to Sunday. */
export function weekOf(day) {
  const monday = addDays(day, -((dateOf(day).getDay() + 6) % 7));
  return Array.from({ length: 7 }, (_, offset) => addDays(monday, offset));
}

/** Imported records may hold anything where a date belongs. That is shown as it is. */
export function spell(dayOrMoment, format = "short") {
  const date = dateOf(dayOrMoment);
  return Number.isNaN(date.getTime()) ? String(dayOrMoment) : FORMATTERS[format].format(date);
}
