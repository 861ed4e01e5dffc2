import type { Claim, ManualFix, RuleContext } from '../../../rule-api.js';
import { advise, changeInGit, code, kubectlAtDestination } from '../../../rule-api.js';

/** The steps, in order, that keep the data of a claim whose deletion waits for its pods. A deletion cannot be called off. */
export function keepVolume(context: RuleContext, { spec }: Claim): ManualFix[] {
  const volumeName = spec?.volumeName;
  if (!volumeName)
    return [advise({ title: 'Delete the pods that use it', text: 'It has no volume, so no data goes with it.' })];
  const patchVolume = (fields: object): string =>
    kubectlAtDestination(context, 'patch', 'persistentvolume', volumeName, '-p', JSON.stringify({ spec: fields }));
  return [
    advise({
      title: `First, keep volume ${code(volumeName)}`,
      text: 'The claim goes when its last pod stops, even if it is back in Git, and can take the volume and its data with it.',
      command: patchVolume({ persistentVolumeReclaimPolicy: 'Retain' }),
    }),
    changeInGit(context, {
      title: 'Second, have the claim in Git, with the name of that volume',
      text: 'Without the name, it comes back with a new, empty volume.',
      snippet: { spec: { volumeName } },
    }),
    advise({
      title: 'Third, delete the pods that use it, and free the volume',
      text: 'Run this once the volume is `Released`, and then sync the app.',
      command: patchVolume({ claimRef: { uid: null, resourceVersion: null } }),
    }),
  ];
}
