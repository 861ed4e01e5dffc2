import { isDeepStrictEqual } from 'node:util';
import type { ResourceName } from '../../../model/application.js';
import { groupOf, type KubeObject } from '../../../model/kube.js';
import { groupBy } from '../../../util/collections.js';
import { memo } from '../../../util/memo.js';
import { type Field, fieldsOf, type Scalar, valueAt, withoutContentHash } from './fields.js';

/** Where a value stands in a render. */
export interface Place {
  id: string;
  path: string[];
}

/** One value that differs between two renders. */
export interface Difference {
  object: ResourceName;
  /** Set where the object was renamed. */
  oldName?: string;
  path: string[];
  /** One is missing where the value came or went. */
  before?: string;
  after?: string;
  /** `name`: the two are keys. `line`: they are lines of the text at `path`. */
  type?: 'name' | 'line';
  /** Two where what holds it was renamed. */
  places: Place[];
  /** The same for all that came, went or was renamed together. */
  block: string;
}

export interface ObjectChange {
  object: ResourceName;
  /** One is missing where the object came or went. */
  before?: KubeObject;
  after?: KubeObject;
  differences: Difference[];
}

/** Past this, what went and what came are not searched for renames, which is quadratic. */
const MAX_RENAMES = 30;

export function nameOf({ apiVersion, kind, metadata }: KubeObject): ResourceName {
  const name = metadata.name || (metadata as { generateName?: string }).generateName || '';
  return { group: groupOf(apiVersion), kind, namespace: metadata.namespace, name };
}

/** Charts name a Job after its version, since it cannot change, and Kustomize a ConfigMap after its content. */
export function stableName({ kind, name = '' }: ResourceName): string {
  if (kind === 'Job') return name.replace(/(?:[-.][a-z]*\d[a-z\d]*)+$|-$/, '');
  return kind === 'ConfigMap' ? withoutContentHash(name) : name;
}

const byId = memo((objects: KubeObject[]): Map<string, KubeObject> => {
  const idOf = (ref: ResourceName, name = stableName(ref)): string => `${ref.kind}/${ref.namespace ?? ''}/${name}`;
  const namesakes = groupBy(objects, (object) => idOf(nameOf(object)));
  return new Map(
    namesakes.flatMap((same) =>
      same.map((object) => [idOf(nameOf(object), same.length > 1 ? nameOf(object).name : undefined), object] as const),
    ),
  );
});

export const objectAt = (objects: KubeObject[], { id }: Place): KubeObject | undefined => byId(objects).get(id);
export const valueIn = (objects: KubeObject[], place: Place): Scalar | undefined =>
  valueAt(objectAt(objects, place), place.path);

function contentOf({ value, children }: Field, path = ''): string[] {
  return children ? [...children].flatMap(([key, child]) => contentOf(child, `${path}.${key}`)) : [`${path}=${value}`];
}

const firstWord = ({ value }: Field): string | undefined => /[\w.-]+/.exec(String(value))?.[0];

/** Whether what went and what came are one thing under two names. `isOnly`: nothing else came or went beside them. */
function isRenamed(before: Field, after: Field, isOnly: boolean): boolean {
  if (before.type !== after.type) return false;
  if (before.type === 'entry') return isOnly;
  if (before.type === 'line') return isOnly || firstWord(before) === firstWord(after);
  const [was, is] = [contentOf(before), new Set(contentOf(after))];
  const kept = was.filter((entry) => is.has(entry)).length;
  if (before.type === 'key') return kept === was.length && kept === is.size;
  // Apart from its name, half of it must have stayed.
  return was.length === 1 ? isOnly : kept * 2 >= was.length - 1;
}

/** Pairs of an old and a new key. One is missing for what came or went. */
function pair<T>(
  before: Map<string, T>,
  after: Map<string, T>,
  isSame: (before: T, after: T, isOnly: boolean) => boolean,
): [string | undefined, string | undefined][] {
  const gone = [...before].filter(([key]) => !after.has(key));
  const come = [...after].filter(([key]) => !before.has(key));
  const isOnly = gone.length === 1 && come.length === 1;
  const renames = new Map<string, string>();
  for (const [key, value] of Math.max(gone.length, come.length) > MAX_RENAMES ? [] : come) {
    const index = gone.findIndex(([, old]) => isSame(old, value, isOnly));
    if (index >= 0) renames.set(key, gone.splice(index, 1)[0]?.[0] ?? '');
  }
  return [
    ...[...after.keys()].map((key): [string | undefined, string] => [before.has(key) ? key : renames.get(key), key]),
    ...gone.map(([key]): [string, undefined] => [key, undefined]),
  ];
}

/** A field on one side of a comparison. */
interface Side {
  field: Field;
  place: Place;
}
type Found = Omit<Difference, 'object' | 'oldName'>;

function childOf(side: Side | undefined, key: string | undefined): Side | undefined {
  const field = key === undefined ? undefined : side?.field.children?.get(key);
  return side && field && { field, place: { id: side.place.id, path: [...side.place.path, key ?? ''] } };
}

const keyOf = (side: Side | undefined): string | undefined => side?.place.path.at(-1);

/** An entry shows as it was written, with its flag, unless only the flag's value has changed. */
function shown(side: Side | undefined, other: Side | undefined): string | undefined {
  const value = side?.field.value;
  if (value === undefined) return undefined;
  const key = keyOf(side)?.replace(/#\d+$/, '');
  if (side?.field.type === 'entry' && key !== String(value) && keyOf(side) !== keyOf(other)) return `${key}=${value}`;
  const onlyTypeDiffers = String(other?.field.value) === value && keyOf(side) === keyOf(other);
  return onlyTypeDiffers ? `"${value}"` : String(value);
}

function valueDifference(before: Side | undefined, after: Side | undefined, own: Side, block: string): Found {
  const { type } = own.field;
  const isInParent = type === 'line' || (type === 'entry' && keyOf(before) !== keyOf(after));
  const places = [before?.place, after?.place].flatMap((place) => place ?? []);
  return {
    path: isInParent ? own.place.path.slice(0, -1) : own.place.path,
    before: shown(before, after),
    after: shown(after, before),
    ...(type === 'line' && { type }),
    places: isDeepStrictEqual(places[0], places[1]) ? places.slice(1) : places,
    block,
  };
}

const firstValue = (side: Side): Side => {
  const first = side.field.value === undefined && childOf(side, side.field.children?.keys().next().value);
  return first ? firstValue(first) : side;
};

function compareFields(before: Side | undefined, after: Side | undefined, outer?: string): Found[] {
  const own = after ?? before;
  if (!own) return [];
  const { id, path } = own.place;
  const isKept = before && after && keyOf(before) === keyOf(after);
  const here = [id, ...path].join('\0');
  // An item can come or go alone, also where its list did too. Nothing can leave an object that came whole.
  const isUnit = !isKept && outer !== id && (!outer || own.field.type !== 'key');
  const block = isUnit ? here : outer;
  const none = new Map<string, Field>();
  const [had, has] = [before?.field.children ?? none, after?.field.children ?? none];
  // A pod's only container is the same one under any name.
  const isOnlyContainer = path.at(-1) === 'containers' && had.size === 1 && has.size === 1;
  const inChildren = pair(had, has, isOnlyContainer ? () => true : isRenamed).flatMap(([was, is]): Found[] => {
    const [old, now] = [childOf(before, was), childOf(after, is)];
    if (!old || !now || was === is || now.field.type !== 'key') return compareFields(old, now, block);
    const renamed = [id, ...now.place.path].join('\0');
    const places = [firstValue(old).place, firstValue(now).place];
    return [
      { path: now.place.path, before: was, after: is, type: 'name', places, block: renamed },
      ...compareFields(old, undefined, renamed),
      ...compareFields(undefined, now, renamed),
    ];
  });
  const isSameValue = before?.field.value === after?.field.value && (isKept || own.field.type !== 'entry');
  const hasOwnValue = [before, after].some((side) => side?.field.value !== undefined && !side.field.children);
  const shows = !isSameValue && (hasOwnValue || inChildren.length === 0);
  return shows ? [valueDifference(before, after, own, block ?? here), ...inChildren] : inChildren;
}

const KEEP_RUNNING = ['Deployment', 'StatefulSet', 'DaemonSet', 'Rollout'];

/** A workload's name is also in its labels and its container. Where one went and one came, the second replaces the first. */
function renameCheck(old: Map<string, KubeObject>, now: Map<string, KubeObject>) {
  const hasOnlyOne = (own: typeof old, other: typeof old, kind: string): boolean =>
    [...own].filter(([id, object]) => object.kind === kind && !other.has(id)).length === 1;
  const replaced = KEEP_RUNNING.filter((kind) => hasOnlyOne(old, now, kind) && hasOnlyOne(now, old, kind));
  return (before: KubeObject, after: KubeObject): boolean =>
    before.kind === after.kind &&
    (replaced.includes(after.kind ?? '') || isRenamed(fieldsOf(before), fieldsOf(after), true));
}

/** The objects that came, went or changed. Its time grows in line with their size. */
export function compareRenders(before: KubeObject[], after: KubeObject[]): ObjectChange[] {
  const [old, now] = [byId(before), byId(after)];
  return pair(old, now, renameCheck(old, now)).flatMap(([oldId = '', id = '']): ObjectChange[] => {
    const [was, is] = [old.get(oldId), now.get(id)];
    const own = is ?? was;
    if (!own || isDeepStrictEqual(was, is)) return [];
    const object = nameOf(own);
    const oldName = was && is && oldId !== id ? nameOf(was).name : undefined;
    const side = (each: KubeObject | undefined, at: string): Side | undefined =>
      each && { field: fieldsOf(each), place: { id: at, path: [] } };
    const found = compareFields(side(was, oldId), side(is, id), was && is ? undefined : id || oldId);
    const differences = found.map((each) => ({ ...each, object, ...(oldName && { oldName }) }));
    return differences.length > 0 ? [{ object, before: was, after: is, differences }] : [];
  });
}

export const differencesBetween = (before: KubeObject[], after: KubeObject[]): Difference[] =>
  compareRenders(before, after).flatMap(({ differences }) => differences);

export const placeKey = ({ id, path }: Place): string => [id, ...path].join('\0');

/** Tells whether a difference is about the same value as one of these. */
export function sharesPlaceWith(differences: Difference[]): (difference: Difference) => boolean {
  const keys = new Set(differences.flatMap(({ places }) => places.map(placeKey)));
  return ({ places }) => places.some((place) => keys.has(placeKey(place)));
}
