import type { KubeObject } from '../../../model/kube.js';
import type { Render } from '../../../model/render.js';
import { isRollout, roleOf } from '../../facts/kinds.js';
import { type Difference, differencesBetween, sharesPlaceWith } from '../compare/differences.js';
import { hasToken } from '../compare/error-names.js';
import { type Fault, valuesAsText } from '../compare/fault.js';
import { containerIn } from '../compare/naming.js';
import { isImage, isLogLevel, isSetting } from '../compare/settings.js';
import { validationErrors } from './validation.js';

/** What a patch has to bring about. */
export interface Goal {
  /** Which of its parts a render fulfils. Nothing where it fails, or is not valid. */
  met(render: Render): boolean[] | undefined;
  /** What the patch is meant to change. Anything else is a side effect. */
  intended: Difference[];
  /** What came with a guilty image in its container, and which the earlier image has therefore never run with. */
  besideImage: Difference[];
}

/** Whether a line leaves as many blocks open as it finds. */
function balanceOf(line = ''): number {
  const countOf = (pattern: RegExp): number => line.match(pattern)?.length ?? 0;
  return (
    countOf(/[{[(]|(?:^|[;&|] *)(?:if|case|do)\b|<[a-z][^/>]*>/g) - countOf(/[}\])]|(?:^|; *)(?:fi|esac|done)\b|<\//g)
  );
}

const textOf = ({ object, path }: Difference): string => [object.kind, object.name, ...path].join('\0');
const containerOf = ({ object, path }: Difference): string => [object.kind, object.name, containerIn(path)].join('\0');
const editOf = (each: Difference): string => [containerOf(each), each.path.at(-1), each.before, each.after].join('\0');

const isScript = ({ object, path }: Difference): boolean =>
  object.kind !== 'ConfigMap' || /\.(?:sh|bash|py|rb|js|lua|sql)$/.test(path.at(-1) ?? '');
const isInProbe = ({ path }: Difference): boolean => path.some((key) => key.endsWith('Probe'));

const runsFirst = ({ object, path }: Difference): boolean => object.kind === 'Job' || path.includes('initContainers');
const tagOf = (image = ''): string => image.slice(image.lastIndexOf(':') + 1);

/**
 * A renamed workload is undone whole, with what follows its new name and labels. Half undone, it would meet the earlier
 * workload with another selector, which cannot change, or leave a Service that selects nothing.
 */
function followsRename(own: Difference[], ofCommit: Difference[]): (each: Difference) => boolean {
  const renamed = own.filter(({ object, oldName }) => oldName && (roleOf(object) === 'workload' || isRollout(object)));
  const isOfRenamed = ({ object }: Difference): boolean =>
    renamed.some((each) => each.object.kind === object.kind && each.object.name === object.name);
  const names = ofCommit.filter((each) => isOfRenamed(each) && each.path.includes('metadata'));
  return (each) =>
    isOfRenamed(each) ||
    names.some(({ before, after }) => hasToken(each.before, before) && hasToken(each.after, after));
}

interface Terms {
  /** Nothing points at one setting, so the container goes back to an image and settings that have run together. */
  isWholeRelease: boolean;
  /** The API server refused the failing object, and may have taken the others. */
  wasRefused: boolean;
}

/** What the guilty commit did along with these differences, and cannot stay without them. */
function companionsOf(
  guilty: Difference[],
  ofCommit: Difference[],
  { isWholeRelease, wasRefused }: Terms,
): Difference[] {
  const isGuilty = sharesPlaceWith(guilty);
  const own = ofCommit.filter(isGuilty);
  const blocks = new Set(own.map(({ block }) => block));
  const containers = new Set(isWholeRelease ? guilty.map(containerOf) : []);
  // A readiness and a liveness probe often get the same edit.
  const probeEdits = new Set(own.filter(isInProbe).map(editOf));
  const opensBlock = (line: Difference): boolean => balanceOf(line.before) !== balanceOf(line.after);
  const lines = ofCommit.filter(({ type }) => type === 'line');
  const withBlocks = new Set(lines.filter((line) => isScript(line) || opensBlock(line)).map(textOf));
  const wholeTexts = new Set(guilty.map(textOf).filter((text) => withBlocks.has(text)));
  const isReleasedWith = (each: Difference): boolean =>
    containers.has(containerOf(each)) && (isSetting(each) || isImage(each)) && !isLogLevel(each);
  // A release must not be deployed without its migration.
  const migrations = wasRefused ? [] : own.filter((each) => isImage(each) && runsFirst(each));
  const needsMigration = (each: Difference): boolean =>
    isImage(each) && migrations.some(({ after }) => tagOf(after) === tagOf(each.after));
  const isRenamedWith = followsRename(own, ofCommit);
  return ofCommit.filter(
    (each) =>
      !isGuilty(each) &&
      (blocks.has(each.block) ||
        isRenamedWith(each) ||
        probeEdits.has(editOf(each)) ||
        wholeTexts.has(textOf(each)) ||
        isReleasedWith(each) ||
        needsMigration(each)),
  );
}

interface Renders {
  /** The guilty commit's parent, the commit itself, and what is patched. */
  before: Render;
  after: Render;
  base: Render;
}

/** `indices` are those of the fault's differences that are to go. */
export function goalOf(fault: Fault, indices: number[], { before, after, base }: Renders, terms: Terms): Goal {
  const tolerated = new Set([before, base].flatMap(({ objects }) => validationErrors(objects ?? [])));
  const isValid = (objects: KubeObject[]): boolean => validationErrors(objects).every((error) => tolerated.has(error));
  const guilty = indices.flatMap((index) => fault.differences[index] ?? []);
  const [old, now, present] = [before.objects ?? [], after.objects ?? [], base.objects ?? []];
  const ofCommit = guilty.length > 0 ? differencesBetween(old, now) : [];
  const companions = companionsOf(guilty, ofCommit, terms).filter(
    (each) => valuesAsText(present, each) === valuesAsText(now, each),
  );
  const withImage = new Set(guilty.filter(isImage).map(containerOf));
  const isRunWith = (each: Difference): boolean =>
    (isSetting(each) && !isLogLevel(each)) || each.path.includes('ports');
  return {
    intended: [...guilty, ...companions, ...(fault.defaults ?? [])],
    besideImage: ofCommit.filter((each) => withImage.has(containerOf(each)) && isRunWith(each)),
    met(render) {
      const values = fault.valuesIn(render);
      if (!values || !render.objects) return undefined;
      const { objects } = render;
      return [
        ...indices.map((index) => values[index] === fault.good[index]),
        ...companions.map((each) => valuesAsText(objects, each) === valuesAsText(old, each)),
        isValid(objects),
      ];
    },
  };
}
