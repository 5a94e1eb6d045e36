// Numbers and names as the page says them.

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

/** A project is a git remote or a folder. Its last segment is what people call it. */
export function projectName(project) {
  return project ? (project.split(/[/\\]/).findLast(Boolean) ?? project) : "global";
}

/** "openThreads" and "open_items" become "open threads" and "open items". */
export function spaced(identifier) {
  return identifier.replace(/[A-Z]/g, " $&").replaceAll("_", " ").trim().toLowerCase();
}

/** What a list covers. */
export function scopeName(project) {
  return project ? `In ${projectName(project)}, and global` : "In every project";
}
