import type { ResourceName, RuleContext } from '../../rule-api.js';
import {
  advise,
  argocdApp,
  automationOf,
  defineRule,
  distinctBy,
  facts,
  fieldOf,
  isOperationRunning,
  noted,
  quoted,
  resourceKey,
} from '../../rule-api.js';

const NEEDED_BY_PODS = ['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim'];

interface Use {
  workload: ResourceName;
  object: ResourceName;
  /** `old-pods` are those of an unfinished rollout. An `unsynced` workload may no longer need it once it is applied. */
  by: 'template' | 'old-pods' | 'unsynced';
}

/** Which of the workloads that stay could not start a pod after the prune. */
async function usesOf(context: RuleContext, pruning: ResourceName[]): Promise<Use[]> {
  if (!pruning.some(({ kind }) => NEEDED_BY_PODS.includes(kind ?? ''))) return [];
  const going = pruning.map(resourceKey);
  const unsynced = facts.objectsToApply(context.app).map(resourceKey);
  const uses: Use[] = [];
  for (const { root, pods, earlierPods } of await facts.everyWorkloadTree(context)) {
    const workload = root.ref;
    if (going.includes(resourceKey(workload))) continue;
    // A Job or a Pod runs once, so it needs nothing after it has ended.
    const template = ['Job', 'Pod'].includes(workload.kind) ? undefined : facts.podSpecOf(root.object);
    const inTemplate = facts.requiredObjects(template, workload.namespace);
    const inPods = [...pods, ...earlierPods]
      .filter(facts.isPodActive)
      .flatMap(({ spec }) => facts.requiredObjects(spec, workload.namespace));
    for (const object of pruning) {
      const isIt = (required: facts.RequiredObject): boolean => facts.isSameObject(object, required);
      if (!inTemplate.some(isIt) && !inPods.some(isIt)) continue;
      if (unsynced.includes(resourceKey(workload))) uses.push({ workload, object, by: 'unsynced' });
      else uses.push({ workload, object, by: inTemplate.some(isIt) ? 'template' : 'old-pods' });
    }
  }
  return uses;
}

function namesIn(uses: Use[], by: Use['by']): { workloads: string; objects: string } | undefined {
  const own = uses.filter((use) => use.by === by);
  const names = (part: 'workload' | 'object'): string =>
    facts.namesOf(
      distinctBy(
        own.map((use) => use[part]),
        resourceKey,
      ),
    );
  return own.length > 0 ? { workloads: names('workload'), objects: names('object') } : undefined;
}

function insteadOfPruning(uses: Use[]) {
  const needed = namesIn(uses, 'template');
  if (needed)
    return advise({
      title: `Put ${needed.objects} back in Git`,
      text: `Do not prune: no pod of ${needed.workloads} could start afterwards. If the removal was meant, remove the reference from the pod template first.`,
    });
  const old = namesIn(uses, 'old-pods');
  return (
    old &&
    advise({
      title: 'Do not prune yet',
      text: `Pods of ${old.workloads} still use ${old.objects}, and could not start again after a prune. Diagnose again once they are gone.`,
    })
  );
}

export const pruneNeeded = defineRule({
  id: 'sync.prune-needed',
  meta: {
    summary: 'The app is OutOfSync only because of objects that are gone from Git, or a prune waits for confirmation.',
    fix: 'Prune them if they should go, or put them back in Git. Deleting is never a button.',
    seenAs: ['OutOfSync', 'requires pruning', 'Waiting for pruning confirmation'],
    stage: 'pending',
    rank: 1,
    blocksSync: true,
  },
  async check(context) {
    const { app } = context;
    const message = app.status?.operationState?.message;
    const pruning = facts.objectsToPrune(app);
    const mustConfirm = isOperationRunning(app) && /prun\w+ confirmation|requires? confirmation/i.test(message ?? '');
    const isRefused = facts.hasFailedNow(app) && /requires? pruning/.test(message ?? '') && facts.isOutOfSync(app);
    const isAllThatDiffers =
      facts.isOutOfSync(app) &&
      !isOperationRunning(app) &&
      pruning.length > 0 &&
      facts.objectsToApply(app).length === 0;
    if (!mustConfirm && !isRefused && !isAllThatDiffers) return [];
    const names = facts.namesOf(pruning) || /confirmation of (\S+)/.exec(message ?? '')?.[1] || 'some objects';
    const isKept = automationOf(app)?.prune && facts.lastSyncIsCurrent(app) && !mustConfirm;
    const uses = await usesOf(context, pruning);
    const unsynced = namesIn(uses, 'unsynced');
    const advice = [
      unsynced && `First check that in Git, ${unsynced.workloads} can do without ${unsynced.objects}.`,
      'Pruning deletes them for good, a PersistentVolumeClaim with its data and a namespace with all that is in it.',
      isKept && 'Automated prune has skipped them, as it does with `Prune=false`.',
      'If they should stay, put them back in Git. If another tool creates them, annotate them `argocd.argoproj.io/compare-options: IgnoreExtraneous`.',
    ];
    const prune = advise({
      title: 'Prune, if they should be gone',
      text: advice.filter(Boolean).join(' '),
      command: mustConfirm
        ? argocdApp(context, 'confirm-deletion')
        : argocdApp(context, 'sync', '--prune', '--preview-changes'),
    });
    return [
      {
        key: 'prune',
        severity: 'waiting',
        cause: mustConfirm
          ? `The sync waits for someone to confirm that it may prune ${names}.`
          : `The app is OutOfSync only because of objects that are gone from Git and have not been pruned: ${names}.`,
        evidence: [
          ...(mustConfirm || isRefused ? quoted(fieldOf(app, 'status.operationState.message'), message) : []),
          noted(fieldOf(app, 'status.resources'), `awaits pruning: ${facts.namesOf(pruning, 10) || names}`),
        ],
        fixes: [insteadOfPruning(uses) ?? prune],
      },
    ];
  },
});
