import { annotated, STORAGE_CLASS, volume } from '../client/manifests.js';
import type { Kube } from '../kube.js';

const PROVISIONER = 'lab.test/disks';

/** Gives each claim of the default class a new volume, and deletes it after its claim unless it is retained. Binding is real. */
export async function provisionVolumes(
  kube: Kube,
  signal: AbortSignal,
  report: (error: unknown) => void,
): Promise<void> {
  await kube.apply({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: STORAGE_CLASS, annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: PROVISIONER,
    allowVolumeExpansion: true,
  });
  void kube.watch({ kind: 'PersistentVolumeClaim' }, {}, signal, ({ metadata, spec }, deleted) => {
    if (deleted || metadata.deletionTimestamp || spec.volumeName || spec.storageClassName !== STORAGE_CLASS) return;
    const { name, namespace, uid } = metadata;
    const disk = volume(`pvc-${uid}`, {
      storageClassName: STORAGE_CLASS,
      accessModes: spec.accessModes,
      capacity: spec.resources.requests,
      persistentVolumeReclaimPolicy: 'Delete',
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid },
    });
    kube.apply(annotated(disk, { 'pv.kubernetes.io/provisioned-by': PROVISIONER })).catch(report);
  });
  void kube.watch({ kind: 'PersistentVolume' }, {}, signal, (disk, deleted) => {
    const mayGo = disk.spec.persistentVolumeReclaimPolicy === 'Delete';
    if (!deleted && mayGo && disk.status.phase === 'Released') kube.delete(disk).catch(report);
  });
}
