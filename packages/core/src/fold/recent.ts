/**
 * Makes `item` the newest in `list`, in place of any entry that is the `same`, and drops the oldest past `limit`.
 * Every list in the state is bounded this way, so that a handoff's size does not grow with its session.
 */
export function remember<T>(
  list: T[],
  item: T,
  limit: number,
  same: (other: T) => boolean = (other) => other === item,
) {
  const index = list.findLastIndex(same);
  if (index >= 0) list.splice(index, 1);
  list.push(item);
  if (list.length > limit) list.shift();
}
