import type { Advice, Explanation, KubeObject, Read, Report, RuleContext } from '../../rule-api.js';
import {
  advise,
  changeInGit,
  code,
  count,
  defineRule,
  distinct,
  endWithWords,
  entriesOf,
  facts,
  freshnessOf,
  groupBy,
  isOperationRunning,
  kubectlAtDestination,
  matchIn,
  named,
  noted,
  valueOf,
} from '../../rule-api.js';
import { deletedClaimsReport, isBeingDeleted } from './shared/deleted-claims.js';
import { unboundClaims, type UnboundClaim } from './shared/unbound-pvcs.js';
import { workloadName } from './shared/names.js';
import { datedByAge, datedByPods } from './shared/severity.js';

interface Reason extends Explanation {
  /** It will not recover by itself. */
  isFinal?: boolean;
  /** The provisioner's own. */
  words?: string;
}

interface StorageClass extends KubeObject {
  provisioner?: string;
  volumeBindingMode?: string;
}

const STORAGE_CLASS = { group: 'storage.k8s.io', version: 'v1', kind: 'StorageClass' };
const CLASS_NOT_FOUND = /storageclass\S{0,20} "[^"]{1,253}" not found/i;
const CLASS_IS_FIXED =
  'The StorageClass of a PersistentVolumeClaim cannot be changed. One that was never bound holds no data, so delete it and let it be recreated.';

function provisionerAdvice(message: string): Advice {
  if (
    /unauthorized|not authorized|forbidden|denied|credentials|AuthFailure|AuthorizationFailed/i.test(message) &&
    !/quota/i.test(message)
  )
    return {
      title: 'Give the CSI driver the permission that it lacks',
      text: "Check the cloud role or the Secret that the driver's controller uses. The PersistentVolumeClaim then binds by itself.",
    };
  if (/quota|limit.{0,20}(?:exceeded|reached)|ResourceExhausted|(?:not enough|insufficient) /i.test(message))
    return { title: 'Free some storage, or have its quota raised', text: 'The provisioner keeps trying.' };
  return {
    title: "Fix the error in the provisioner's message",
    text: 'The provisioner keeps trying, and its log says more. If the class does not offer the size or the access mode, the PersistentVolumeClaim must be made again; one that was never bound holds no data.',
  };
}

function reasonOf(
  { claim, isAbsent, warning, waitingPods }: UnboundClaim,
  storageClass: Read<StorageClass> | undefined,
): Reason {
  const { storageClassName: className, volumeName } = claim?.spec ?? {};
  const ofClass = className ? `StorageClass ${code(className)}` : 'the default StorageClass';
  const setClass = { spec: { storageClassName: '<a class that exists>' } };
  if (isAbsent)
    return {
      summary: 'does not exist',
      isFinal: true,
      title: 'Add the PersistentVolumeClaim, or correct `claimName`',
      text: 'It must be in the namespace of its pods.',
    };
  if (claim?.status?.phase === 'Lost')
    return {
      summary: `has lost its volume ${code(volumeName)}`,
      isFinal: true,
      title: 'Restore the volume',
      text: 'Recreate the PersistentVolume under the same name, or restore a backup into a new PersistentVolumeClaim.',
    };
  const { provisioner } = (storageClass && valueOf(storageClass)) ?? {};
  const blamesClass = matchIn(warning?.message, CLASS_NOT_FOUND) !== undefined;
  // The class may have been installed since the event.
  if (blamesClass && storageClass?.state !== 'found')
    return {
      summary: `is not bound: ${ofClass} does not exist`,
      isFinal: true,
      title: 'Use a StorageClass that exists, or install this one',
      text: CLASS_IS_FIXED,
      snippet: setClass,
    };
  if (volumeName)
    return {
      summary: `(${className ? ofClass : 'no StorageClass'}) is not bound to the volume that it names, ${code(volumeName)}`,
      title: 'Make the PersistentVolume match the PersistentVolumeClaim',
      text: 'It must exist, match in class, size and access mode, and have no `claimRef` to another PersistentVolumeClaim.',
    };
  if (warning && !blamesClass)
    return {
      summary: `is not bound: provisioning from ${ofClass} fails`,
      words: warning.message?.replace(/^failed to provision volume with StorageClass "[^"]{1,253}": /, ''),
      ...provisionerAdvice(warning.message ?? ''),
    };
  if (!claim)
    return {
      summary: 'is not bound',
      title: "Check the PersistentVolumeClaim's StorageClass",
      text: 'Its events say why no volume is provisioned.',
    };
  if (!className)
    return {
      summary: 'is not bound: it has no StorageClass, and no existing volume fits',
      title: 'Name a StorageClass',
      text: 'The cluster gave it no default one.',
      snippet: setClass,
    };
  if (provisioner === 'kubernetes.io/no-provisioner')
    return {
      summary: `is not bound: ${ofClass} has no provisioner, and no existing volume fits`,
      title: 'Create a PersistentVolume for it',
      text: 'It must have this class, enough room and the same access mode, on a node that the pod may use.',
    };
  if (waitingPods)
    return {
      summary: `is not bound: ${provisioner ? `provisioner ${code(provisioner)} of ` : ''}${ofClass} has provided no volume`,
      title: "Check that the class's provisioner runs",
      text: `A class without one needs a matching PersistentVolume. ${CLASS_IS_FIXED}`,
    };
  return {
    summary: `of ${ofClass} is not bound`,
    title: "Check that a pod uses it, and that the class's provisioner runs",
    text: 'With `volumeBindingMode: WaitForFirstConsumer` a PersistentVolumeClaim binds only once a pod uses it, so it must not be in an earlier sync wave than that pod.',
  };
}

/** Such a claim stays Pending until a pod uses it, as that of a CronJob does. Only a sync that waits for it is held up. */
async function awaitsFirstPod(
  context: RuleContext,
  { ref, claim, warning, waitingPods }: UnboundClaim,
  storageClass: StorageClass | undefined,
): Promise<Report | undefined> {
  const isIdle =
    claim?.status?.phase === 'Pending' && !claim.metadata.annotations?.['volume.kubernetes.io/selected-node'];
  if (storageClass?.volumeBindingMode !== 'WaitForFirstConsumer' || !isIdle || warning) return undefined;
  const consumersWork = !waitingPods && !isOperationRunning(context.app);
  if (freshnessOf({ consumersWork }, context.now) !== 'over') return undefined;
  const user = (await facts.liveResources(context)).find(({ object }) =>
    entriesOf(facts.podSpecOf(object)?.volumes).some((volume) => volume.persistentVolumeClaim?.claimName === ref.name),
  );
  return {
    key: `${ref.namespace}/${ref.name}`,
    severity: 'waiting',
    isIntentional: true,
    cause: `PersistentVolumeClaim ${code(ref.name)} binds only once a pod uses it, and ${user ? `${named(user.ref)} has started none` : 'none does'} yet.`,
    evidence: [noted(`StorageClass ${storageClass.metadata.name}, volumeBindingMode`, 'WaitForFirstConsumer')],
    fixes: [
      changeInGit(context, {
        title: 'To show the app as Healthy until then, leave the claim out of its health',
        text: 'Nothing is broken.',
        snippet: { metadata: { annotations: { 'argocd.argoproj.io/ignore-healthcheck': 'true' } } },
      }),
    ],
  };
}

function describe(
  context: RuleContext,
  [unbound, ...others]: [UnboundClaim, ...UnboundClaim[]],
  storageClass: Read<StorageClass> | undefined,
): Report {
  const { ref, claim, warning, waitingPods } = unbound;
  const { summary, isFinal, words, ...advice } = reasonOf(unbound, storageClass);
  const lead = `PersistentVolumeClaim ${code(ref.name)} ${summary}`;
  const effect = waitingPods ? `, so the pods of ${workloadName(waitingPods.tree.root)} cannot start` : '';
  const byAge = waitingPods ? datedByPods(context, waitingPods) : datedByAge(context, claim);
  const source = `${ref.kind} ${ref.name}`;
  return {
    key: keyOf(unbound),
    ...byAge,
    ...(isFinal && { severity: 'problem' }),
    cause: words ? endWithWords(`${lead}:`, words) : `${lead}${effect}.`,
    evidence: [
      ...facts.quoteEvent(warning),
      ...(waitingPods?.evidence ?? []),
      noted(`${source}, status.phase`, claim?.status?.phase ?? (unbound.isAbsent ? 'not found' : 'not bound')),
      ...(others.length ? [noted(source, `${count(others.length, `more ${ref.kind}`)} like it`)] : []),
    ],
    fixes: [
      words ? advise(advice) : changeInGit(context, advice),
      advise({
        title: "List the cluster's StorageClasses",
        text: 'This shows their provisioners and binding modes.',
        command: kubectlAtDestination(context, 'get', 'storageclass'),
      }),
    ],
    suspects:
      storageClass?.state === 'absent'
        ? [{ object: ref, field: 'storageClassName', is: claim?.spec?.storageClassName, isEnough: true }]
        : [],
    problems: waitingPods && [waitingPods],
    explains: waitingPods?.type === 'unscheduled' ? ['workload.unschedulable'] : undefined,
  };
}

/** The claims of a StatefulSet differ only in their last number. */
function keyOf({ ref }: UnboundClaim): string {
  return `${ref.namespace}/${ref.name.replace(/-\d{1,6}$/, '')}`;
}

export const volumePending = defineRule({
  id: 'workload.volume-pending',
  meta: {
    summary: 'A PersistentVolumeClaim is missing, being deleted, or Pending for lack of a StorageClass or a volume.',
    fix: 'Name a StorageClass that exists, or fix its provisioner. For a deletion, the finding has the steps that keep the data.',
    seenAs: ['unbound immediate PersistentVolumeClaims', 'ProvisioningFailed'],
    stage: 'workload',
    rank: -7,
  },
  async check(context) {
    const claims = await facts.exceptMissingDueToHook(context, await unboundClaims(context), ({ ref }) => ref);
    const deleted = claims.filter(isBeingDeleted);
    const own = claims.filter((each) => !isBeingDeleted(each));
    const names = facts.withinReadLimit(
      context,
      'StorageClasses',
      distinct(own.flatMap(({ claim }) => claim?.spec?.storageClassName || [])),
    );
    const reports = groupBy(own, keyOf).map(async (similar) => {
      const name = names.find((each) => each === similar[0].claim?.spec?.storageClassName);
      const storageClass = name ? await context.cluster.get<StorageClass>({ ...STORAGE_CLASS, name }) : undefined;
      return (
        (await awaitsFirstPod(context, similar[0], storageClass && valueOf(storageClass))) ??
        describe(context, similar, storageClass)
      );
    });
    const ofDeleted = deleted[0] ? [deletedClaimsReport(context, keyOf(deleted[0]), deleted)] : [];
    return [...ofDeleted, ...(await Promise.all(reports))];
  },
});
