"""Written by scripts/generate_release_tables.py from the source of Kubernetes. Do not edit.

A row has the names that a minor added and, after an exclamation mark, those that it dropped.
"""

ADMISSION_PLUGINS = {
    25: "AlwaysAdmit AlwaysDeny AlwaysPullImages CertificateApproval CertificateSigning CertificateSubjectRestriction "
    "DefaultIngressClass DefaultStorageClass DefaultTolerationSeconds DenyServiceExternalIPs EventRateLimit "
    "ExtendedResourceToleration ImagePolicyWebhook LimitPodHardAntiAffinityTopology LimitRanger "
    "MutatingAdmissionWebhook NamespaceAutoProvision NamespaceExists NamespaceLifecycle NodeRestriction "
    "OwnerReferencesPermissionEnforcement PersistentVolumeClaimResize PersistentVolumeLabel PodNodeSelector "
    "PodSecurity PodTolerationRestriction Priority ResourceQuota RuntimeClass SecurityContextDeny ServiceAccount "
    "StorageObjectInUseProtection TaintNodesByCondition ValidatingAdmissionWebhook",
    26: "ValidatingAdmissionPolicy",
    27: "ClusterTrustBundleAttest",
    28: "",
    29: "",
    30: "!SecurityContextDeny",
    31: "!PersistentVolumeLabel",
    32: "MutatingAdmissionPolicy",
    33: "PodTopologyLabels",
    34: "",
    35: "NodeDeclaredFeatureValidator",
    36: "JobValidation PodGroupProtection PodGroupWorkloadExists PodResizeValidator",
}

API_VERSIONS = {
    20: "admission.k8s.io/v1 admission.k8s.io/v1beta1 admissionregistration.k8s.io/v1 "
    "admissionregistration.k8s.io/v1beta1 apps/v1 apps/v1beta1 apps/v1beta2 authentication.k8s.io/v1 "
    "authentication.k8s.io/v1beta1 authorization.k8s.io/v1 authorization.k8s.io/v1beta1 autoscaling/v1 "
    "autoscaling/v2beta1 autoscaling/v2beta2 batch/v1 batch/v1beta1 batch/v2alpha1 certificates.k8s.io/v1 "
    "certificates.k8s.io/v1beta1 coordination.k8s.io/v1 coordination.k8s.io/v1beta1 discovery.k8s.io/v1alpha1 "
    "discovery.k8s.io/v1beta1 events.k8s.io/v1 events.k8s.io/v1beta1 extensions/v1beta1 "
    "flowcontrol.apiserver.k8s.io/v1alpha1 flowcontrol.apiserver.k8s.io/v1beta1 imagepolicy.k8s.io/v1alpha1 "
    "internal.apiserver.k8s.io/v1alpha1 networking.k8s.io/v1 networking.k8s.io/v1beta1 node.k8s.io/v1 "
    "node.k8s.io/v1alpha1 node.k8s.io/v1beta1 policy/v1beta1 rbac.authorization.k8s.io/v1 "
    "rbac.authorization.k8s.io/v1alpha1 rbac.authorization.k8s.io/v1beta1 scheduling.k8s.io/v1 "
    "scheduling.k8s.io/v1alpha1 scheduling.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1 "
    "storage.k8s.io/v1beta1",
    21: "discovery.k8s.io/v1 policy/v1 !batch/v2alpha1 !discovery.k8s.io/v1alpha1",
    22: "",
    23: "autoscaling/v2 flowcontrol.apiserver.k8s.io/v1beta2",
    24: "",
    25: "networking.k8s.io/v1alpha1",
    26: "admissionregistration.k8s.io/v1alpha1 apidiscovery.k8s.io/v2beta1 authentication.k8s.io/v1alpha1 "
    "flowcontrol.apiserver.k8s.io/v1beta3 resource.k8s.io/v1alpha1",
    27: "certificates.k8s.io/v1alpha1 resource.k8s.io/v1alpha2 !resource.k8s.io/v1alpha1",
    28: "",
    29: "flowcontrol.apiserver.k8s.io/v1 !flowcontrol.apiserver.k8s.io/v1alpha1",
    30: "apidiscovery.k8s.io/v2 storagemigration.k8s.io/v1alpha1",
    31: "coordination.k8s.io/v1alpha1 resource.k8s.io/v1alpha3 !resource.k8s.io/v1alpha2",
    32: "coordination.k8s.io/v1alpha2 resource.k8s.io/v1beta1 !coordination.k8s.io/v1alpha1",
    33: "resource.k8s.io/v1beta2",
    34: "resource.k8s.io/v1 !networking.k8s.io/v1alpha1",
    35: "storagemigration.k8s.io/v1beta1 !storagemigration.k8s.io/v1alpha1",
    36: "scheduling.k8s.io/v1alpha2 !autoscaling/v2beta1 !autoscaling/v2beta2 !scheduling.k8s.io/v1alpha1",
    37: "lifecycle.k8s.io/v1alpha1 scheduling.k8s.io/v1alpha3 storagemigration.k8s.io/v1 !scheduling.k8s.io/v1alpha2",
}

GATES = {
    20: "APIListChunking APIPriorityAndFairness APIResponseCompression APIServerIdentity AdvancedAuditing "
    "AllowInsecureBackendProxy AnyVolumeDataSource AppArmor AttachVolumeLimit BalanceAttachedNodeVolumes "
    "BlockVolume BoundServiceAccountTokenVolume CPUManager CRIContainerLogRotation CSIBlockVolume "
    "CSIDriverRegistry CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAWSComplete CSIMigrationAzureDisk "
    "CSIMigrationAzureDiskComplete CSIMigrationAzureFile CSIMigrationAzureFileComplete CSIMigrationGCE "
    "CSIMigrationGCEComplete CSIMigrationOpenStack CSIMigrationOpenStackComplete CSIMigrationvSphere "
    "CSIMigrationvSphereComplete CSINodeInfo CSIServiceAccountToken CSIStorageCapacity CSIVolumeFSGroupPolicy "
    "ConfigurableFSGroupPolicy CronJobControllerV2 CustomCPUCFSQuotaPeriod DefaultPodTopologySpread DevicePlugins "
    "DisableAcceleratorUsageMetrics DownwardAPIHugePages DryRun DynamicKubeletConfig EfficientWatchResumption "
    "EndpointSlice EndpointSliceNodeName EndpointSliceProxying EndpointSliceTerminatingCondition "
    "EphemeralContainers EvenPodsSpread ExecProbeTimeout ExpandCSIVolumes ExpandInUsePersistentVolumes "
    "ExpandPersistentVolumes ExperimentalHostUserNamespaceDefaulting ExternalPolicyForExternalIP "
    "GenericEphemeralVolume GracefulNodeShutdown HPAContainerMetrics HPAScaleToZero HugePageStorageMediumSize "
    "HyperVContainer IPv6DualStack ImmutableEphemeralVolumes KubeletCredentialProviders KubeletPodResources "
    "LegacyNodeRoleBehavior LocalStorageCapacityIsolation LocalStorageCapacityIsolationFSQuotaMonitoring "
    "MixedProtocolLBService NodeDisruptionExclusion NodeLease NonPreemptingPriority PodDisruptionBudget "
    "PodOverhead ProcMountType QOSReserved RemainingItemCount RemoveSelfLink RootCAConfigMap "
    "RotateKubeletClientCertificate RotateKubeletServerCertificate RunAsGroup RuntimeClass SCTPSupport "
    "SelectorIndex ServerSideApply ServiceAccountIssuerDiscovery ServiceAppProtocol ServiceLBNodePortControl "
    "ServiceNodeExclusion ServiceTopology SetHostnameAsFQDN SizeMemoryBackedVolumes StartupProbe "
    "StorageObjectInUseProtection StorageVersionAPI StorageVersionHash StreamingProxyRedirects "
    "SupportNodePidsLimit SupportPodPidsLimit Sysctls TTLAfterFinished TokenRequest TokenRequestProjection "
    "TopologyManager ValidateProxyRedirects VolumePVCDataSource VolumeSnapshotDataSource VolumeSubpath "
    "WarningHeaders WatchBookmark WinDSR WinOverlay WindowsEndpointSliceProxying WindowsGMSA WindowsRunAsUserName",
    21: "CSIVolumeHealth ControllerManagerLeaderMigration DaemonSetUpdateSurge InTreePluginAWSUnregister "
    "InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister InTreePluginGCEUnregister "
    "InTreePluginOpenStackUnregister InTreePluginvSphereUnregister IndexedJob IngressClassNamespacedParams "
    "KubeletPodResourcesGetAllocatable LogarithmicScaleDown MemoryManager NamespaceDefaultLabelName "
    "NetworkPolicyEndPort PodAffinityNamespaceSelector PodDeletionCost PreferNominatedNode "
    "ProbeTerminationGracePeriod ServiceInternalTrafficPolicy ServiceLoadBalancerClass SuspendJob "
    "TopologyAwareHints VolumeCapacityPriority !AttachVolumeLimit !BlockVolume !CSIBlockVolume !CSIDriverRegistry "
    "!CSIMigrationAWSComplete !CSIMigrationAzureDiskComplete !CSIMigrationAzureFileComplete "
    "!CSIMigrationGCEComplete !CSIMigrationOpenStackComplete !CSINodeInfo !EvenPodsSpread !HyperVContainer "
    "!RotateKubeletClientCertificate !TokenRequest !TokenRequestProjection !VolumePVCDataSource !WindowsGMSA "
    "!WindowsRunAsUserName",
    22: "APIServerTracing CPUManagerPolicyOptions CSRDuration DelegateFSGroupToCSIDriver DisableCloudProviders "
    "ExpandedDNSConfig JobTrackingWithFinalizers KubeletInUserNamespace MemoryQoS NodeSwap PodSecurity "
    "ProxyTerminatingEndpoints ReadWriteOncePod SeccompDefault StatefulSetMinReadySeconds "
    "WindowsHostProcessContainers !BalanceAttachedNodeVolumes !CRIContainerLogRotation "
    "!CSIMigrationvSphereComplete !ExternalPolicyForExternalIP !LegacyNodeRoleBehavior !NodeDisruptionExclusion "
    "!RootCAConfigMap !RunAsGroup !SCTPSupport !ServiceAppProtocol !ServiceNodeExclusion !ServiceTopology "
    "!VolumeSnapshotDataSource",
    23: "CPUManagerPolicyAlphaOptions CPUManagerPolicyBetaOptions CSIMigrationPortworx "
    "CustomResourceValidationExpressions DisableKubeletCloudCredentialProviders GRPCContainerProbe "
    "GracefulNodeShutdownBasedOnPodPriority HonorPVReclaimPolicy IdentifyPodOS InTreePluginPortworxUnregister "
    "InTreePluginRBDUnregister JobMutableNodeSchedulingDirectives JobReadyPods OpenAPIEnums OpenAPIV3 "
    "PodAndContainerStatsFromCRI RecoverVolumeExpansionFailure ServerSideFieldValidation StatefulSetAutoDeletePVC "
    "csiMigrationRBD !AllowInsecureBackendProxy !BoundServiceAccountTokenVolume !CronJobControllerV2 !NodeLease "
    "!ServiceAccountIssuerDiscovery !StartupProbe !SupportNodePidsLimit !SupportPodPidsLimit !Sysctls",
    24: "CSIMigrationRBD ContextualLogging CronJobTimeZone LegacyServiceAccountTokenNoAutoGeneration "
    "MaxUnavailableStatefulSet MinDomainsInPodTopologySpread NetworkPolicyStatus NodeOutOfServiceVolumeDetach "
    "ServiceIPStaticSubrange !HugePageStorageMediumSize !ImmutableEphemeralVolumes !NamespaceDefaultLabelName "
    "!RuntimeClass !SetHostnameAsFQDN !StreamingProxyRedirects !ValidateProxyRedirects !WarningHeaders "
    "!csiMigrationRBD",
    25: "CSINodeExpandSecret ContainerCheckpoint IPTablesOwnershipCleanup JobPodFailurePolicy KMSv2 KubeletTracing "
    "LoggingAlphaOptions LoggingBetaOptions MatchLabelKeysInPodTopologySpread MultiCIDRRangeAllocator "
    "NodeInclusionPolicyInPodTopologySpread PodDisruptionConditions PodHasNetworkCondition "
    "RetroactiveDefaultStorageClass SELinuxMountReadWriteOncePod UnauthenticatedHTTP2DOSMitigation "
    "UserNamespacesStatelessPodsSupport !CSIServiceAccountToken !CSIVolumeFSGroupPolicy "
    "!ConfigurableFSGroupPolicy !EndpointSlice !EndpointSliceNodeName !EndpointSliceProxying "
    "!GenericEphemeralVolume !IngressClassNamespacedParams !PodDisruptionBudget !SelectorIndex "
    "!StorageObjectInUseProtection !TTLAfterFinished !VolumeSubpath !WindowsEndpointSliceProxying",
    26: "APISelfSubjectReview AggregatedDiscoveryEndpoint ComponentSLIs ConsistentHTTPGetHandlers "
    "CrossNamespaceVolumeDataSource DynamicResourceAllocation EventedPLEG LegacyServiceAccountTokenTracking "
    "MinimizeIPTablesRestore PDBUnhealthyPodEvictionPolicy PodSchedulingReadiness StatefulSetStartOrdinal "
    "TopologyManagerPolicyAlphaOptions TopologyManagerPolicyBetaOptions TopologyManagerPolicyOptions "
    "ValidatingAdmissionPolicy WindowsHostNetwork !CSIMigrationOpenStack !CSRDuration !DefaultPodTopologySpread "
    "!DynamicKubeletConfig !IndexedJob !NonPreemptingPriority !PodAffinityNamespaceSelector !PodOverhead "
    "!PreferNominatedNode !ServiceLBNodePortControl !ServiceLoadBalancerClass !SuspendJob",
    27: "AdmissionWebhookMatchConditions CloudControllerManagerWebhook CloudDualStackNodeIPs ClusterTrustBundle "
    "ElasticIndexedJob InPlacePodVerticalScaling KubeletPodResourcesDynamicResources KubeletPodResourcesGet "
    "MultiCIDRServiceAllocator NewVolumeManagerReconstruction NodeLogQuery SecurityContextDeny "
    "ServiceNodePortStaticSubrange StableLoadBalancerNodeSet WatchFromStorageWithoutResourceVersion WatchList "
    "!CSIInlineVolume !CSIMigration !CSIMigrationAWS !CSIMigrationAzureDisk !ControllerManagerLeaderMigration "
    "!DaemonSetUpdateSurge !EphemeralContainers !ExpandCSIVolumes !ExpandInUsePersistentVolumes "
    "!ExpandPersistentVolumes !IPv6DualStack !IdentifyPodOS !LocalStorageCapacityIsolation !NetworkPolicyEndPort "
    "!StatefulSetMinReadySeconds",
    28: "CRDValidationRatcheting ConsistentListFromCache CronJobsScheduledAnnotation "
    "DefaultHostNetworkHostPortsInPodTemplates DevicePluginCDIDevices JobBackoffLimitPerIndex "
    "JobPodReplacementPolicy KMSv1 KMSv2KDF KubeProxyDrainingTerminatingNodes KubeletCgroupDriverFromCRI "
    "LegacyServiceAccountTokenCleanUp PersistentVolumeLastPhaseTransitionTime PodHostIPs PodIndexLabel "
    "PodReadyToStartContainersCondition SchedulerQueueingHints SeparateCacheWatchRPC SidecarContainers "
    "SkipReadOnlyValidationGCE UnknownVersionInteroperabilityProxy UserNamespacesSupport !AdvancedAuditing "
    "!CSIMigrationGCE !CSIStorageCapacity !DelegateFSGroupToCSIDriver !DevicePlugins "
    "!DisableAcceleratorUsageMetrics !DryRun !EndpointSliceTerminatingCondition !KubeletCredentialProviders "
    "!MixedProtocolLBService !NetworkPolicyStatus !PodHasNetworkCondition !PodSecurity !ServiceIPStaticSubrange "
    "!ServiceInternalTrafficPolicy !UserNamespacesStatelessPodsSupport !WindowsHostProcessContainers",
    29: "AllowServiceLBStatusOnNonLB ClusterTrustBundleProjection DisableNodeKubeProxyVersion ImageMaximumGCAge "
    "KubeletSeparateDiskGC LoadBalancerIPMode MatchLabelKeysInPodAffinity NFTablesProxyMode "
    "PodLifecycleSleepAction RuntimeClassInImageCriApi SeparateTaintEvictionController ServiceAccountTokenJTI "
    "ServiceAccountTokenNodeBinding ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo "
    "StructuredAuthenticationConfiguration StructuredAuthorizationConfiguration "
    "TranslateStreamCloseWebsocketRequests UserNamespacesPodSecurityStandards VolumeAttributesClass "
    "ZeroLimitedNominalConcurrencyShares !CSIMigrationvSphere !CronJobTimeZone !DownwardAPIHugePages "
    "!GRPCContainerProbe !JobMutableNodeSchedulingDirectives !JobTrackingWithFinalizers "
    "!LegacyServiceAccountTokenNoAutoGeneration !MultiCIDRRangeAllocator !OpenAPIV3 !ProbeTerminationGracePeriod "
    "!RetroactiveDefaultStorageClass !SeccompDefault !TopologyManager",
    30: "APIServingWithRoutine AppArmorFields CustomResourceFieldSelectors InformerResourceVersion JobManagedBy "
    "JobSuccessPolicy MutatingAdmissionPolicy PortForwardWebsockets RecursiveReadOnlyMounts "
    "RelaxedEnvironmentVariableValidation RetryGenerateName SELinuxMount ServiceTrafficDistribution "
    "StorageNamespaceIndex StorageVersionMigrator StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks "
    "WatchListClient !APISelfSubjectReview !CSIMigrationAzureFile !ExpandedDNSConfig "
    "!ExperimentalHostUserNamespaceDefaulting !IPTablesOwnershipCleanup !KubeletPodResources "
    "!KubeletPodResourcesGetAllocatable !LegacyServiceAccountTokenTracking !MinimizeIPTablesRestore "
    "!ProxyTerminatingEndpoints !RemoveSelfLink !SecurityContextDeny",
    31: "AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests AnonymousAuthConfigurableEndpoints "
    "AuthorizeNodeWithSelectors AuthorizeWithSelectors ConcurrentWatchObjectDecode CoordinatedLeaderElection "
    "DRAControlPlaneController DisableAllocatorDualWrite ImageVolume ReloadKubeletServerCertificateFile "
    "ResilientWatchCacheInitialization ResourceHealthStatus SupplementalGroupsPolicy "
    "WatchCacheInitializationPostStartHook !APIPriorityAndFairness !CSIMigrationRBD !CSINodeExpandSecret "
    "!ConsistentHTTPGetHandlers !CustomResourceValidationExpressions !DefaultHostNetworkHostPortsInPodTemplates "
    "!InTreePluginAWSUnregister !InTreePluginAzureDiskUnregister !InTreePluginAzureFileUnregister "
    "!InTreePluginGCEUnregister !InTreePluginOpenStackUnregister !InTreePluginRBDUnregister "
    "!InTreePluginvSphereUnregister !JobReadyPods !ReadWriteOncePod !ServiceNodePortStaticSubrange "
    "!SkipReadOnlyValidationGCE",
    32: "AllowOverwriteTerminationGracePeriodSeconds AllowUnsafeMalformedObjectDeletion BtreeWatchCache "
    "CBORServingAndStorage ClientsAllowCBOR ClientsPreferCBOR ComponentFlagz ComponentStatusz DRAAdminAccess "
    "DRAResourceClaimDeviceStatus ExternalServiceAccountTokenSigner InPlacePodVerticalScalingAllocatedStatus "
    "InPlacePodVerticalScalingExclusiveCPUs KubeletCrashLoopBackOffMax KubeletFineGrainedAuthz "
    "KubeletRegistrationGetOnExistsOnly OrderedNamespaceDeletion PodLevelResources "
    "PodLifecycleSleepActionAllowZero PodLogsQuerySplitStreams RelaxedDNSSearchValidation RemoteRequestHeaderUID "
    "SELinuxChangePolicy SchedulerAsyncPreemption ServiceAccountNodeAudienceRestriction SystemdWatchdog "
    "WindowsCPUAndMemoryAffinity WindowsGracefulNodeShutdown !CloudDualStackNodeIPs !DRAControlPlaneController "
    "!HPAContainerMetrics !KMSv2 !KMSv2KDF !LegacyServiceAccountTokenCleanUp !MinDomainsInPodTopologySpread "
    "!NewVolumeManagerReconstruction !NodeOutOfServiceVolumeDetach !PodHostIPs !ServerSideApply "
    "!ServerSideFieldValidation !StableLoadBalancerNodeSet !ValidatingAdmissionPolicy "
    "!ZeroLimitedNominalConcurrencyShares",
    33: "AggregatedDiscoveryRemoveBetaType AllowParsingUserUIDFromCertAuth ContainerStopSignals DRADeviceTaints "
    "DRAPartitionableDevices DRAPrioritizedList DeclarativeValidation DeclarativeValidationTakeover "
    "DeploymentReplicaSetTerminatingReplicas DisableCPUQuotaWithExclusiveCPUs GitRepoVolumeDriver "
    "HPAConfigurableTolerance InOrderInformers KubeletEnsureSecretPulledImages KubeletPSI "
    "KubeletServiceAccountTokenForCredentialProviders LegacySidecarContainers ListFromCacheSnapshot "
    "MutableCSINodeAllocatableCount PodObservedGenerationTracking PodTopologyLabelsAdmission "
    "PreferSameTrafficDistribution ReduceDefaultCrashLoopBackOffDecay SchedulerPopFromBackoffQ "
    "StorageCapacityScoring StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf "
    "StrictIPCIDRValidation !APIListChunking !AdmissionWebhookMatchConditions !AggregatedDiscoveryEndpoint "
    "!AppArmor !AppArmorFields !CPUManager !DisableCloudProviders !DisableKubeletCloudCredentialProviders "
    "!EfficientWatchResumption !JobPodFailurePolicy !KubeProxyDrainingTerminatingNodes "
    "!PDBUnhealthyPodEvictionPolicy !PersistentVolumeLastPhaseTransitionTime !RemainingItemCount "
    "!VolumeCapacityPriority !WatchBookmark",
    34: "ClearingNominatedNodeNameAfterBinding ContainerRestartRules DRAConsumableCapacity DRADeviceBindingConditions "
    "DRAExtendedResource DRASchedulerFilterTimeout DetectCacheInconsistency EnvFiles HostnameOverride "
    "InPlacePodVerticalScalingExclusiveMemory KubeletPodResourcesListUseActivePods "
    "MatchLabelKeysInPodTopologySpreadSelectorMerge NominatedNodeNameForExpectation PodCertificateRequest "
    "PreventStaticPodAPIReferences ProbeHostPodSecurityStandards RelaxedServiceNameValidation "
    "SchedulerAsyncAPICalls SizeBasedListCostEstimate StatefulSetSemanticRevisionComparison "
    "StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation "
    "!DevicePluginCDIDevices !ElasticIndexedJob !LegacySidecarContainers !PodDisruptionConditions "
    "!StatefulSetStartOrdinal",
    35: "AuthorizePodWebsocketUpgradeCreatePermission CRDObservedGenerationTracking CSIServiceAccountTokenSecrets "
    "ChangeContainerStatusOnKubeletRestart CloudControllerManagerWatchBasedRoutesReconciliation "
    "ConstrainedImpersonation DRADeviceTaintRules GangScheduling GenericWorkload InOrderInformersBatchProcess "
    "InPlacePodLevelResourcesVerticalScaling MutablePVNodeAffinity MutablePodResourcesForSuspendedJobs "
    "MutableSchedulingDirectivesForSuspendedJobs NodeDeclaredFeatures OpportunisticBatching "
    "RestartAllContainersOnContainerExits StructuredAuthenticationConfigurationJWKSMetrics "
    "TaintTolerationComparisonOperators UserNamespacesHostNetworkSupport VolumeLimitScaling "
    "!AllowServiceLBStatusOnNonLB !ComponentSLIs !CronJobsScheduledAnnotation !LoadBalancerIPMode !PodIndexLabel "
    "!ProbeHostPodSecurityStandards !SizeMemoryBackedVolumes !StatefulSetAutoDeletePVC "
    "!StrictCostEnforcementForVAP !StrictCostEnforcementForWebhooks !UserNamespacesPodSecurityStandards",
    36: "AllowServiceExternalIPs AtomicFIFO CRIListStreaming ClientsAllowCARotation ClientsAllowTLSCacheGC "
    "ControllerManagerReleaseLeaderElectionLockOnExit DRAListTypeAttributes DRANodeAllocatableResources "
    "DRAResourceClaimGranularStatusAuthorization DRAResourcePoolStatus DRAWorkloadResourceClaims "
    "DeclarativeValidationBeta ExtendWebSocketsToKubelet ImageVolumeWithDigest "
    "InPlacePodVerticalScalingInitContainers ManifestBasedAdmissionControlConfig NativeHistograms "
    "PLEGOnDemandRelist PersistentVolumeClaimUnusedSinceTime PodLevelResourceManagers PodsAPI "
    "ReloadKubeletClientCAFile ResourceHealthStatusMessage ServiceCIDRStatusFieldWiping ShardedListAndWatch "
    "StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob StaleControllerConsistencyReplicaSet "
    "StaleControllerConsistencyStatefulSet TopologyAwareWorkloadScheduling UnlockWhileProcessingFIFO "
    "WorkloadAwarePreemption WorkloadWithJob !CSIMigrationPortworx !HonorPVReclaimPolicy "
    "!InPlacePodVerticalScalingAllocatedStatus !InTreePluginPortworxUnregister !MemoryManager "
    "!ServiceTrafficDistribution !StructuredAuthorizationConfiguration !TopologyAwareHints "
    "!WatchFromStorageWithoutResourceVersion",
    37: "APIServerWebhookAuthenticationToken AtomicWriteVolumeUserFields CompositePodGroup "
    "ConsistentListFromCacheSkipTimeoutFallback DRADerivedAttributes DRADeviceCompatibilityGroups "
    "DRAFractionalCapacityRange DRAOptionalNodeOperations DRAPartitionableDevicesType DefaultPodSysctls "
    "EmptyDirVolumeMode EtcdRangeStream EvictionRequestAPI ExcludeAdmissionWebhookVirtualResources "
    "GRPCContainerProbeTLS H2CContainerProbe HPAGeneration HPAOptimizedSelectorStore HugepageAwareEviction "
    "InPlacePodVerticalScalingMemoryBackedVolumes InPlacePodVerticalScalingSchedulerPreemption "
    "InterPodAffinityHostnameFastPath KubeProxyIPVS KubeProxyNFTablesLocalhostNodePorts "
    "KubeletAllocatedPodsEndpoint NFTablesNetlink NodeControllerLeaseCircuitBreaker NodeLifecycleConditions "
    "PodGroupPreemptionPolicy PodLevelResourcesFixDefaulting PodLevelResourcesFixKubeletQOSClass "
    "SchedulerPreQueueingHints StaleControllerConsistencyHPA StatefulSetRecreateStrategy VolumeBindMountOptions "
    "WatchListCompression WebhookRoundTripLoadBalancing !APIServerTracing !AnonymousAuthConfigurableEndpoints "
    "!AnyVolumeDataSource !AuthorizeNodeWithSelectors !AuthorizeWithSelectors !BtreeWatchCache "
    "!ConsistentListFromCache !GangScheduling !JobBackoffLimitPerIndex !JobPodReplacementPolicy !JobSuccessPolicy "
    "!LogarithmicScaleDown !OrderedNamespaceDeletion !PodLifecycleSleepAction !PodLifecycleSleepActionAllowZero "
    "!PreventStaticPodAPIReferences !RelaxedDNSSearchValidation !ResilientWatchCacheInitialization "
    "!RetryGenerateName !SchedulerQueueingHints !SidecarContainers !StreamingCollectionEncodingToJSON "
    "!StreamingCollectionEncodingToProtobuf !StructuredAuthenticationConfiguration !WorkloadAwarePreemption",
}

GATES_LOCKED = {
    20: "AttachVolumeLimit=true BlockVolume=true CSIBlockVolume=true CSIDriverRegistry=true CSINodeInfo=true "
    "EvenPodsSpread=true ExternalPolicyForExternalIP=true NodeLease=true RotateKubeletClientCertificate=true "
    "RuntimeClass=true SCTPSupport=true SelectorIndex=true ServiceAppProtocol=true StartupProbe=true "
    "SupportNodePidsLimit=true SupportPodPidsLimit=true TokenRequest=true TokenRequestProjection=true "
    "VolumePVCDataSource=true VolumeSnapshotDataSource=true WatchBookmark=true WindowsGMSA=true "
    "WindowsRunAsUserName=true",
    21: "AllowInsecureBackendProxy=true CRIContainerLogRotation=true EndpointSlice=true EndpointSliceNodeName=true "
    "ImmutableEphemeralVolumes=true LegacyNodeRoleBehavior=false NodeDisruptionExclusion=true "
    "PodDisruptionBudget=true RootCAConfigMap=true RunAsGroup=true ServiceAccountIssuerDiscovery=true "
    "ServiceNodeExclusion=true Sysctls=true !AttachVolumeLimit=true !BlockVolume=true !CSIBlockVolume=true "
    "!CSIDriverRegistry=true !CSINodeInfo=true !EvenPodsSpread=true !RotateKubeletClientCertificate=true "
    "!TokenRequest=true !TokenRequestProjection=true !VolumePVCDataSource=true !WindowsGMSA=true "
    "!WindowsRunAsUserName=true",
    22: "BoundServiceAccountTokenVolume=true CSIServiceAccountToken=true CronJobControllerV2=true "
    "EndpointSliceProxying=true HugePageStorageMediumSize=true NamespaceDefaultLabelName=true "
    "SetHostnameAsFQDN=true WarningHeaders=true WindowsEndpointSliceProxying=true !CRIContainerLogRotation=true "
    "!ExternalPolicyForExternalIP=true !LegacyNodeRoleBehavior=false !NodeDisruptionExclusion=true "
    "!RootCAConfigMap=true !RunAsGroup=true !SCTPSupport=true !ServiceAppProtocol=true !ServiceNodeExclusion=true "
    "!VolumeSnapshotDataSource=true",
    23: "CSIVolumeFSGroupPolicy=true ConfigurableFSGroupPolicy=true GenericEphemeralVolume=true IPv6DualStack=true "
    "IngressClassNamespacedParams=true StorageObjectInUseProtection=true TTLAfterFinished=true VolumeSubpath=true "
    "!AllowInsecureBackendProxy=true !BoundServiceAccountTokenVolume=true !CronJobControllerV2=true "
    "!NodeLease=true !ServiceAccountIssuerDiscovery=true !StartupProbe=true !SupportNodePidsLimit=true "
    "!SupportPodPidsLimit=true !Sysctls=true",
    24: "CSIMigrationOpenStack=true CSIStorageCapacity=true CSRDuration=true ControllerManagerLeaderMigration=true "
    "DefaultPodTopologySpread=true EfficientWatchResumption=true IndexedJob=true NonPreemptingPriority=true "
    "PodAffinityNamespaceSelector=true PodOverhead=true PreferNominatedNode=true RemoveSelfLink=true "
    "ServiceLBNodePortControl=true ServiceLoadBalancerClass=true SuspendJob=true !HugePageStorageMediumSize=true "
    "!ImmutableEphemeralVolumes=true !NamespaceDefaultLabelName=true !RuntimeClass=true !SetHostnameAsFQDN=true "
    "!WarningHeaders=true",
    25: "CSIInlineVolume=true CSIMigration=true CSIMigrationAWS=true CSIMigrationAzureDisk=true CSIMigrationGCE=true "
    "DaemonSetUpdateSurge=true DisableAcceleratorUsageMetrics=true EphemeralContainers=true IdentifyPodOS=true "
    "LocalStorageCapacityIsolation=true NetworkPolicyEndPort=true PodSecurity=true "
    "StatefulSetMinReadySeconds=true !CSIServiceAccountToken=true !CSIVolumeFSGroupPolicy=true "
    "!ConfigurableFSGroupPolicy=true !EndpointSlice=true !EndpointSliceNodeName=true !EndpointSliceProxying=true "
    "!GenericEphemeralVolume=true !IngressClassNamespacedParams=true !PodDisruptionBudget=true "
    "!SelectorIndex=true !StorageObjectInUseProtection=true !TTLAfterFinished=true !VolumeSubpath=true "
    "!WindowsEndpointSliceProxying=true",
    26: "CPUManager=true CSIMigrationvSphere=true DelegateFSGroupToCSIDriver=true DevicePlugins=true DryRun=true "
    "EndpointSliceTerminatingCondition=true JobTrackingWithFinalizers=true KubeletCredentialProviders=true "
    "MixedProtocolLBService=true ServerSideApply=true ServiceIPStaticSubrange=true "
    "ServiceInternalTrafficPolicy=true WindowsHostProcessContainers=true !CSIMigrationOpenStack=true "
    "!CSRDuration=true !DefaultPodTopologySpread=true !IndexedJob=true !NonPreemptingPriority=true "
    "!PodAffinityNamespaceSelector=true !PodOverhead=true !PreferNominatedNode=true "
    "!ServiceLBNodePortControl=true !ServiceLoadBalancerClass=true !SuspendJob=true",
    27: "AdvancedAuditing=true CSIMigrationAzureFile=true CronJobTimeZone=true DownwardAPIHugePages=true "
    "GRPCContainerProbe=true JobMutableNodeSchedulingDirectives=true "
    "LegacyServiceAccountTokenNoAutoGeneration=true OpenAPIV3=true SeccompDefault=true "
    "ServerSideFieldValidation=true TopologyManager=true !CSIInlineVolume=true !CSIMigration=true "
    "!CSIMigrationAWS=true !CSIMigrationAzureDisk=true !ControllerManagerLeaderMigration=true "
    "!DaemonSetUpdateSurge=true !EphemeralContainers=true !IPv6DualStack=true !IdentifyPodOS=true "
    "!LocalStorageCapacityIsolation=true !NetworkPolicyEndPort=true !StatefulSetMinReadySeconds=true",
    28: "APISelfSubjectReview=true ExpandedDNSConfig=true ExperimentalHostUserNamespaceDefaulting=false "
    "IPTablesOwnershipCleanup=true KubeletPodResources=true KubeletPodResourcesGetAllocatable=true "
    "LegacyServiceAccountTokenTracking=true MinimizeIPTablesRestore=true NodeOutOfServiceVolumeDetach=true "
    "ProbeTerminationGracePeriod=true ProxyTerminatingEndpoints=true RetroactiveDefaultStorageClass=true "
    "!AdvancedAuditing=true !CSIMigrationGCE=true !CSIStorageCapacity=true !DelegateFSGroupToCSIDriver=true "
    "!DevicePlugins=true !DisableAcceleratorUsageMetrics=true !DryRun=true "
    "!EndpointSliceTerminatingCondition=true !KubeletCredentialProviders=true !MixedProtocolLBService=true "
    "!PodSecurity=true !ServiceIPStaticSubrange=true !ServiceInternalTrafficPolicy=true "
    "!WindowsHostProcessContainers=true",
    29: "APIListChunking=true APIPriorityAndFairness=true CSINodeExpandSecret=true "
    "CustomResourceValidationExpressions=true JobReadyPods=true KMSv2=true KMSv2KDF=true ReadWriteOncePod=true "
    "RemainingItemCount=true ServiceNodePortStaticSubrange=true !CSIMigrationvSphere=true !CronJobTimeZone=true "
    "!DownwardAPIHugePages=true !GRPCContainerProbe=true !JobMutableNodeSchedulingDirectives=true "
    "!JobTrackingWithFinalizers=true !LegacyServiceAccountTokenNoAutoGeneration=true !OpenAPIV3=true "
    "!ProbeTerminationGracePeriod=true !RetroactiveDefaultStorageClass=true !SeccompDefault=true "
    "!TopologyManager=true",
    30: "AdmissionWebhookMatchConditions=true AggregatedDiscoveryEndpoint=true CloudDualStackNodeIPs=true "
    "ConsistentHTTPGetHandlers=true HPAContainerMetrics=true LegacyServiceAccountTokenCleanUp=true "
    "MinDomainsInPodTopologySpread=true NewVolumeManagerReconstruction=true PodHostIPs=true "
    "PodSchedulingReadiness=true StableLoadBalancerNodeSet=true ValidatingAdmissionPolicy=true "
    "ZeroLimitedNominalConcurrencyShares=true !APISelfSubjectReview=true !CSIMigrationAzureFile=true "
    "!ExpandedDNSConfig=true !ExperimentalHostUserNamespaceDefaulting=false !IPTablesOwnershipCleanup=true "
    "!KubeletPodResources=true !KubeletPodResourcesGetAllocatable=true !LegacyServiceAccountTokenTracking=true "
    "!MinimizeIPTablesRestore=true !ProxyTerminatingEndpoints=true !RemoveSelfLink=true",
    31: "AppArmor=true AppArmorFields=true DevicePluginCDIDevices=true DisableCloudProviders=true "
    "DisableKubeletCloudCredentialProviders=true ElasticIndexedJob=true JobPodFailurePolicy=true "
    "KubeProxyDrainingTerminatingNodes=true LogarithmicScaleDown=true PDBUnhealthyPodEvictionPolicy=true "
    "PersistentVolumeLastPhaseTransitionTime=true PodDisruptionConditions=true StatefulSetStartOrdinal=true "
    "!APIPriorityAndFairness=true !CSINodeExpandSecret=true !ConsistentHTTPGetHandlers=true "
    "!CustomResourceValidationExpressions=true !JobReadyPods=true !ReadWriteOncePod=true "
    "!ServiceNodePortStaticSubrange=true",
    32: "AllowServiceLBStatusOnNonLB=false ComponentSLIs=true CronJobsScheduledAnnotation=true "
    "CustomResourceFieldSelectors=true LoadBalancerIPMode=true MemoryManager=true PodIndexLabel=true "
    "RetryGenerateName=true ServiceAccountTokenJTI=true ServiceAccountTokenNodeBindingValidation=true "
    "ServiceAccountTokenPodNodeInfo=true SizeMemoryBackedVolumes=true StatefulSetAutoDeletePVC=true "
    "StrictCostEnforcementForVAP=true StrictCostEnforcementForWebhooks=true "
    "StructuredAuthorizationConfiguration=true !CloudDualStackNodeIPs=true !HPAContainerMetrics=true !KMSv2=true "
    "!KMSv2KDF=true !LegacyServiceAccountTokenCleanUp=true !MinDomainsInPodTopologySpread=true "
    "!NewVolumeManagerReconstruction=true !NodeOutOfServiceVolumeDetach=true !PodHostIPs=true "
    "!ServerSideApply=true !ServerSideFieldValidation=true !StableLoadBalancerNodeSet=true "
    "!ValidatingAdmissionPolicy=true !ZeroLimitedNominalConcurrencyShares=true",
    33: "AnyVolumeDataSource=true BtreeWatchCache=true CPUManagerPolicyOptions=true CRDValidationRatcheting=true "
    "CSIMigrationPortworx=true HonorPVReclaimPolicy=true JobBackoffLimitPerIndex=true JobSuccessPolicy=true "
    "MatchLabelKeysInPodAffinity=true NFTablesProxyMode=true NodeInclusionPolicyInPodTopologySpread=true "
    "RecursiveReadOnlyMounts=true ServiceAccountTokenNodeBinding=true ServiceTrafficDistribution=true "
    "SidecarContainers=true TopologyAwareHints=true WatchFromStorageWithoutResourceVersion=false "
    "!APIListChunking=true !AdmissionWebhookMatchConditions=true !AggregatedDiscoveryEndpoint=true !AppArmor=true "
    "!AppArmorFields=true !CPUManager=true !DisableCloudProviders=true "
    "!DisableKubeletCloudCredentialProviders=true !EfficientWatchResumption=true !JobPodFailurePolicy=true "
    "!KubeProxyDrainingTerminatingNodes=true !PDBUnhealthyPodEvictionPolicy=true "
    "!PersistentVolumeLastPhaseTransitionTime=true !RemainingItemCount=true !WatchBookmark=true",
    34: "APIServerTracing=true AnonymousAuthConfigurableEndpoints=true AuthorizeNodeWithSelectors=true "
    "AuthorizeWithSelectors=true ConsistentListFromCache=true JobPodReplacementPolicy=true "
    "KubeletCgroupDriverFromCRI=true KubeletTracing=true MultiCIDRServiceAllocator=true NodeSwap=true "
    "OrderedNamespaceDeletion=true PodLifecycleSleepAction=true PodLifecycleSleepActionAllowZero=true "
    "ProbeHostPodSecurityStandards=true RecoverVolumeExpansionFailure=true RelaxedDNSSearchValidation=true "
    "RelaxedEnvironmentVariableValidation=true ResilientWatchCacheInitialization=true SchedulerQueueingHints=true "
    "SeparateTaintEvictionController=true StreamingCollectionEncodingToJSON=true "
    "StreamingCollectionEncodingToProtobuf=true StructuredAuthenticationConfiguration=true WinDSR=true "
    "WinOverlay=true !DevicePluginCDIDevices=true !ElasticIndexedJob=true !PodDisruptionConditions=true "
    "!StatefulSetStartOrdinal=true",
    35: "AggregatedDiscoveryRemoveBetaType=true AllowOverwriteTerminationGracePeriodSeconds=false "
    "DisableAllocatorDualWrite=true DynamicResourceAllocation=true ExecProbeTimeout=true ImageMaximumGCAge=true "
    "InPlacePodVerticalScaling=true JobManagedBy=true PodObservedGenerationTracking=true "
    "PreferSameTrafficDistribution=true SupplementalGroupsPolicy=true SystemdWatchdog=true "
    "!AllowServiceLBStatusOnNonLB=false !ComponentSLIs=true !CronJobsScheduledAnnotation=true "
    "!LoadBalancerIPMode=true !PodIndexLabel=true !ProbeHostPodSecurityStandards=true "
    "!SizeMemoryBackedVolumes=true !StatefulSetAutoDeletePVC=true !StrictCostEnforcementForVAP=true "
    "!StrictCostEnforcementForWebhooks=true",
    36: "CSIServiceAccountTokenSecrets=true DRAAdminAccess=true DeclarativeValidation=true "
    "DisableNodeKubeProxyVersion=true ExternalServiceAccountTokenSigner=true GitRepoVolumeDriver=false "
    "ImageVolume=true InOrderInformers=true KubeletFineGrainedAuthz=true KubeletPSI=true "
    "KubeletPodResourcesDynamicResources=true KubeletPodResourcesGet=true MutableCSINodeAllocatableCount=true "
    "NodeLogQuery=true ProcMountType=true SELinuxChangePolicy=true SELinuxMountReadWriteOncePod=true "
    "SeparateCacheWatchRPC=false TopologyManagerPolicyOptions=true UserNamespacesSupport=true "
    "VolumeAttributesClass=true !CSIMigrationPortworx=true !HonorPVReclaimPolicy=true !MemoryManager=true "
    "!ServiceTrafficDistribution=true !StructuredAuthorizationConfiguration=true !TopologyAwareHints=true "
    "!WatchFromStorageWithoutResourceVersion=false",
    37: "DRAExtendedResource=true DRAPrioritizedList=true DRAResourceClaimDeviceStatus=true "
    "DeclarativeValidationTakeover=false DisableCPUQuotaWithExclusiveCPUs=true HPAConfigurableTolerance=true "
    "HostnameOverride=true InPlacePodVerticalScalingInitContainers=true NodeDeclaredFeatures=true "
    "PLEGOnDemandRelist=true PodReadyToStartContainersCondition=true RelaxedServiceNameValidation=true "
    "WatchCacheInitializationPostStartHook=true !APIServerTracing=true !AnonymousAuthConfigurableEndpoints=true "
    "!AnyVolumeDataSource=true !AuthorizeNodeWithSelectors=true !AuthorizeWithSelectors=true "
    "!BtreeWatchCache=true !ConsistentListFromCache=true !JobBackoffLimitPerIndex=true "
    "!JobPodReplacementPolicy=true !JobSuccessPolicy=true !LogarithmicScaleDown=true "
    "!OrderedNamespaceDeletion=true !PodLifecycleSleepAction=true !PodLifecycleSleepActionAllowZero=true "
    "!RelaxedDNSSearchValidation=true !ResilientWatchCacheInitialization=true !RetryGenerateName=true "
    "!SchedulerQueueingHints=true !SidecarContainers=true !StreamingCollectionEncodingToJSON=true "
    "!StreamingCollectionEncodingToProtobuf=true !StructuredAuthenticationConfiguration=true",
}

GATES_ON = {
    20: "APIListChunking APIPriorityAndFairness APIResponseCompression AdvancedAuditing AllowInsecureBackendProxy "
    "AppArmor AttachVolumeLimit BlockVolume CPUManager CRIContainerLogRotation CSIBlockVolume CSIDriverRegistry "
    "CSIInlineVolume CSIMigration CSINodeInfo CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy "
    "DefaultPodTopologySpread DevicePlugins DisableAcceleratorUsageMetrics DryRun DynamicKubeletConfig "
    "EndpointSlice EndpointSliceProxying EvenPodsSpread ExecProbeTimeout ExpandCSIVolumes "
    "ExpandInUsePersistentVolumes ExpandPersistentVolumes ExternalPolicyForExternalIP HugePageStorageMediumSize "
    "ImmutableEphemeralVolumes KubeletPodResources LegacyNodeRoleBehavior LocalStorageCapacityIsolation "
    "NodeDisruptionExclusion NodeLease NonPreemptingPriority PodDisruptionBudget PodOverhead RemainingItemCount "
    "RemoveSelfLink RootCAConfigMap RotateKubeletClientCertificate RotateKubeletServerCertificate RunAsGroup "
    "RuntimeClass SCTPSupport SelectorIndex ServerSideApply ServiceAccountIssuerDiscovery ServiceAppProtocol "
    "ServiceNodeExclusion SetHostnameAsFQDN StartupProbe StorageObjectInUseProtection StorageVersionHash "
    "StreamingProxyRedirects SupportNodePidsLimit SupportPodPidsLimit Sysctls TokenRequest TokenRequestProjection "
    "TopologyManager ValidateProxyRedirects VolumePVCDataSource VolumeSnapshotDataSource VolumeSubpath "
    "WarningHeaders WatchBookmark WinOverlay WindowsGMSA WindowsRunAsUserName",
    21: "BoundServiceAccountTokenVolume CSIMigrationOpenStack CSIServiceAccountToken CSIStorageCapacity "
    "CronJobControllerV2 EfficientWatchResumption EndpointSliceNodeName GenericEphemeralVolume "
    "GracefulNodeShutdown IPv6DualStack NamespaceDefaultLabelName TTLAfterFinished WindowsEndpointSliceProxying "
    "!AttachVolumeLimit !BlockVolume !CSIBlockVolume !CSIDriverRegistry !CSINodeInfo !EvenPodsSpread "
    "!LegacyNodeRoleBehavior !RotateKubeletClientCertificate !TokenRequest !TokenRequestProjection "
    "!VolumePVCDataSource !WindowsGMSA !WindowsRunAsUserName",
    22: "CSRDuration ControllerManagerLeaderMigration DaemonSetUpdateSurge EndpointSliceTerminatingCondition "
    "IndexedJob IngressClassNamespacedParams LogarithmicScaleDown MemoryManager NetworkPolicyEndPort "
    "PodAffinityNamespaceSelector PodDeletionCost PreferNominatedNode ServiceInternalTrafficPolicy "
    "ServiceLBNodePortControl ServiceLoadBalancerClass SizeMemoryBackedVolumes SuspendJob "
    "!CRIContainerLogRotation !DynamicKubeletConfig !ExternalPolicyForExternalIP !NodeDisruptionExclusion "
    "!RootCAConfigMap !RunAsGroup !SCTPSupport !ServiceAppProtocol !ServiceNodeExclusion !StreamingProxyRedirects "
    "!VolumeSnapshotDataSource",
    23: "CPUManagerPolicyBetaOptions CPUManagerPolicyOptions CSIMigrationAWS CSIMigrationAzureDisk CSIMigrationGCE "
    "DelegateFSGroupToCSIDriver DownwardAPIHugePages EphemeralContainers JobMutableNodeSchedulingDirectives "
    "JobTrackingWithFinalizers KubeletPodResourcesGetAllocatable PodSecurity StatefulSetMinReadySeconds "
    "WindowsHostProcessContainers !AllowInsecureBackendProxy !BoundServiceAccountTokenVolume !CronJobControllerV2 "
    "!NodeLease !ServiceAccountIssuerDiscovery !StartupProbe !SupportNodePidsLimit !SupportPodPidsLimit !Sysctls",
    24: "AnyVolumeDataSource CSIMigrationAzureFile GRPCContainerProbe GracefulNodeShutdownBasedOnPodPriority "
    "IdentifyPodOS JobReadyPods KubeletCredentialProviders LegacyServiceAccountTokenNoAutoGeneration "
    "MixedProtocolLBService OpenAPIEnums OpenAPIV3 TopologyAwareHints !HugePageStorageMediumSize "
    "!ImmutableEphemeralVolumes !JobTrackingWithFinalizers !NamespaceDefaultLabelName !RuntimeClass "
    "!SetHostnameAsFQDN !ValidateProxyRedirects !WarningHeaders",
    25: "CSIMigrationvSphere CronJobTimeZone CustomResourceValidationExpressions JobTrackingWithFinalizers "
    "LoggingBetaOptions ProbeTerminationGracePeriod SeccompDefault ServerSideFieldValidation "
    "ServiceIPStaticSubrange !CSIServiceAccountToken !CSIVolumeFSGroupPolicy !ConfigurableFSGroupPolicy "
    "!EndpointSlice !EndpointSliceNodeName !EndpointSliceProxying !GenericEphemeralVolume "
    "!IngressClassNamespacedParams !PodDisruptionBudget !SelectorIndex !StorageObjectInUseProtection "
    "!TTLAfterFinished !VolumeSubpath !WindowsEndpointSliceProxying",
    26: "APIServerIdentity ConsistentHTTPGetHandlers ExpandedDNSConfig JobPodFailurePolicy "
    "NodeInclusionPolicyInPodTopologySpread NodeOutOfServiceVolumeDetach PodDisruptionConditions "
    "ProxyTerminatingEndpoints RetroactiveDefaultStorageClass WindowsHostNetwork !CSIMigrationOpenStack "
    "!CSRDuration !DefaultPodTopologySpread !IndexedJob !NonPreemptingPriority !PodAffinityNamespaceSelector "
    "!PodOverhead !PreferNominatedNode !ServiceLBNodePortControl !ServiceLoadBalancerClass !SuspendJob",
    27: "APISelfSubjectReview APIServerTracing AggregatedDiscoveryEndpoint CSINodeExpandSecret ComponentSLIs "
    "ElasticIndexedJob HPAContainerMetrics IPTablesOwnershipCleanup KMSv2 KubeletTracing "
    "LegacyServiceAccountTokenTracking MatchLabelKeysInPodTopologySpread MinDomainsInPodTopologySpread "
    "MinimizeIPTablesRestore PDBUnhealthyPodEvictionPolicy PodSchedulingReadiness ReadWriteOncePod "
    "StableLoadBalancerNodeSet StatefulSetAutoDeletePVC StatefulSetStartOrdinal !CSIInlineVolume !CSIMigration "
    "!CSIMigrationAWS !CSIMigrationAzureDisk !ControllerManagerLeaderMigration !DaemonSetUpdateSurge "
    "!EphemeralContainers !ExpandCSIVolumes !ExpandInUsePersistentVolumes !ExpandPersistentVolumes !IPv6DualStack "
    "!IdentifyPodOS !LocalStorageCapacityIsolation !NetworkPolicyEndPort !StatefulSetMinReadySeconds",
    28: "AdmissionWebhookMatchConditions CronJobsScheduledAnnotation KMSv1 NewVolumeManagerReconstruction "
    "PodIndexLabel SELinuxMountReadWriteOncePod SeparateCacheWatchRPC ServiceNodePortStaticSubrange "
    "TopologyManagerPolicyBetaOptions TopologyManagerPolicyOptions !AdvancedAuditing !CSIMigrationGCE "
    "!CSIStorageCapacity !DelegateFSGroupToCSIDriver !DevicePlugins !DisableAcceleratorUsageMetrics !DryRun "
    "!EndpointSliceTerminatingCondition !KubeletCredentialProviders !MixedProtocolLBService !PodSecurity "
    "!ServiceIPStaticSubrange !ServiceInternalTrafficPolicy !WindowsHostProcessContainers",
    29: "CloudDualStackNodeIPs DevicePluginCDIDevices DisableCloudProviders DisableKubeletCloudCredentialProviders "
    "JobBackoffLimitPerIndex JobPodReplacementPolicy KMSv2KDF LegacyServiceAccountTokenCleanUp "
    "PersistentVolumeLastPhaseTransitionTime PodHostIPs PodReadyToStartContainersCondition "
    "SeparateTaintEvictionController SidecarContainers SkipReadOnlyValidationGCE "
    "UnauthenticatedHTTP2DOSMitigation !CSIMigrationvSphere !CronJobTimeZone !DownwardAPIHugePages "
    "!GRPCContainerProbe !JobMutableNodeSchedulingDirectives !JobTrackingWithFinalizers !KMSv1 "
    "!LegacyServiceAccountTokenNoAutoGeneration !OpenAPIV3 !ProbeTerminationGracePeriod "
    "!RetroactiveDefaultStorageClass !SeccompDefault !TopologyManager",
    30: "APIServingWithRoutine AppArmorFields CRDValidationRatcheting ContainerCheckpoint ContextualLogging "
    "ImageMaximumGCAge KubeProxyDrainingTerminatingNodes LoadBalancerIPMode NodeSwap PodLifecycleSleepAction "
    "ServiceAccountTokenJTI ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo "
    "StorageNamespaceIndex StructuredAuthenticationConfiguration StructuredAuthorizationConfiguration "
    "TranslateStreamCloseWebsocketRequests ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares "
    "!APISelfSubjectReview !CSIMigrationAzureFile !ExpandedDNSConfig !IPTablesOwnershipCleanup "
    "!KubeletPodResources !KubeletPodResourcesGetAllocatable !LegacyServiceAccountTokenTracking "
    "!MinimizeIPTablesRestore !ProxyTerminatingEndpoints !RemoveSelfLink",
    31: "CSIMigrationPortworx ConsistentListFromCache CustomResourceFieldSelectors HonorPVReclaimPolicy "
    "JobSuccessPolicy KubeletCgroupDriverFromCRI KubeletSeparateDiskGC MatchLabelKeysInPodAffinity "
    "NFTablesProxyMode PortForwardWebsockets RecursiveReadOnlyMounts ReloadKubeletServerCertificateFile "
    "ResilientWatchCacheInitialization RetryGenerateName ServiceAccountTokenNodeBinding "
    "ServiceTrafficDistribution !APIPriorityAndFairness !APIServingWithRoutine !CSINodeExpandSecret "
    "!ConsistentHTTPGetHandlers !CustomResourceValidationExpressions !JobReadyPods !ReadWriteOncePod "
    "!ServiceNodePortStaticSubrange !SkipReadOnlyValidationGCE",
    32: "AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors BtreeWatchCache "
    "JobManagedBy RecoverVolumeExpansionFailure RelaxedEnvironmentVariableValidation SchedulerQueueingHints "
    "StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks SystemdWatchdog WatchList "
    "!CloudDualStackNodeIPs !HPAContainerMetrics !KMSv2 !KMSv2KDF !LegacyServiceAccountTokenCleanUp "
    "!MinDomainsInPodTopologySpread !NewVolumeManagerReconstruction !NodeOutOfServiceVolumeDetach !PodHostIPs "
    "!ServerSideApply !ServerSideFieldValidation !StableLoadBalancerNodeSet !ValidatingAdmissionPolicy "
    "!ZeroLimitedNominalConcurrencyShares",
    33: "AggregatedDiscoveryRemoveBetaType AllowParsingUserUIDFromCertAuth DRAResourceClaimDeviceStatus "
    "DeclarativeValidation DisableCPUQuotaWithExclusiveCPUs DisableNodeKubeProxyVersion InOrderInformers "
    "InPlacePodVerticalScaling KubeletFineGrainedAuthz MultiCIDRServiceAllocator OrderedNamespaceDeletion "
    "PodLifecycleSleepActionAllowZero ProcMountType RelaxedDNSSearchValidation RemoteRequestHeaderUID "
    "SELinuxChangePolicy SchedulerAsyncPreemption SchedulerPopFromBackoffQ ServiceAccountNodeAudienceRestriction "
    "StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf SupplementalGroupsPolicy "
    "UserNamespacesSupport WinDSR !APIListChunking !AdmissionWebhookMatchConditions !AggregatedDiscoveryEndpoint "
    "!AppArmor !AppArmorFields !CPUManager !DisableCloudProviders !DisableKubeletCloudCredentialProviders "
    "!EfficientWatchResumption !JobPodFailurePolicy !KubeProxyDrainingTerminatingNodes "
    "!PDBUnhealthyPodEvictionPolicy !PersistentVolumeLastPhaseTransitionTime !RemainingItemCount "
    "!SeparateCacheWatchRPC !WatchBookmark !WatchList !WindowsHostNetwork",
    34: "DRAAdminAccess DRAPrioritizedList DRASchedulerFilterTimeout DetectCacheInconsistency "
    "DisableAllocatorDualWrite DynamicResourceAllocation ExternalServiceAccountTokenSigner KubeletPSI "
    "KubeletPodResourcesDynamicResources KubeletPodResourcesGet KubeletPodResourcesListUseActivePods "
    "KubeletServiceAccountTokenForCredentialProviders ListFromCacheSnapshot "
    "MatchLabelKeysInPodTopologySpreadSelectorMerge PodLevelResources PodObservedGenerationTracking "
    "PreferSameTrafficDistribution PreventStaticPodAPIReferences ProbeHostPodSecurityStandards "
    "SizeBasedListCostEstimate StatefulSetSemanticRevisionComparison "
    "StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation "
    "VolumeAttributesClass WatchList WindowsGracefulNodeShutdown !DevicePluginCDIDevices !ElasticIndexedJob "
    "!PodDisruptionConditions !StatefulSetStartOrdinal",
    35: "AuthorizePodWebsocketUpgradeCreatePermission CSIServiceAccountTokenSecrets "
    "ClearingNominatedNodeNameAfterBinding ContainerRestartRules DeploymentReplicaSetTerminatingReplicas EnvFiles "
    "HPAConfigurableTolerance HostnameOverride ImageVolume InOrderInformersBatchProcess InformerResourceVersion "
    "KubeletCrashLoopBackOffMax KubeletEnsureSecretPulledImages MutableCSINodeAllocatableCount "
    "NominatedNodeNameForExpectation OpportunisticBatching PodTopologyLabelsAdmission "
    "StructuredAuthenticationConfigurationJWKSMetrics WatchListClient !ComponentSLIs !CronJobsScheduledAnnotation "
    "!LoadBalancerIPMode !PodIndexLabel !ProbeHostPodSecurityStandards !SizeMemoryBackedVolumes "
    "!StatefulSetAutoDeletePVC !StrictCostEnforcementForVAP !StrictCostEnforcementForWebhooks",
    36: "AllowServiceExternalIPs AtomicFIFO CRDObservedGenerationTracking ClientsAllowCARotation "
    "ClientsAllowTLSCacheGC ComponentFlagz ComponentStatusz ConstrainedImpersonation CustomCPUCFSQuotaPeriod "
    "DRAConsumableCapacity DRADeviceBindingConditions DRADeviceTaints DRAExtendedResource DRAPartitionableDevices "
    "DRAResourceClaimGranularStatusAuthorization DeclarativeValidationBeta ExtendWebSocketsToKubelet "
    "InPlacePodLevelResourcesVerticalScaling InPlacePodVerticalScalingInitContainers "
    "MutablePodResourcesForSuspendedJobs MutableSchedulingDirectivesForSuspendedJobs MutatingAdmissionPolicy "
    "NodeDeclaredFeatures NodeLogQuery PLEGOnDemandRelist RelaxedServiceNameValidation ReloadKubeletClientCAFile "
    "ResourceHealthStatus ResourceHealthStatusMessage RestartAllContainersOnContainerExits "
    "ServiceCIDRStatusFieldWiping StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob "
    "StaleControllerConsistencyReplicaSet StaleControllerConsistencyStatefulSet StrictIPCIDRValidation "
    "UnknownVersionInteroperabilityProxy UnlockWhileProcessingFIFO WatchCacheInitializationPostStartHook "
    "!CSIMigrationPortworx !HonorPVReclaimPolicy !MemoryManager !ServiceTrafficDistribution "
    "!StructuredAuthorizationConfiguration !TopologyAwareHints",
    37: "AllowUnsafeMalformedObjectDeletion ClusterTrustBundle ClusterTrustBundleProjection "
    "ConcurrentWatchObjectDecode DRADeviceTaintRules EtcdRangeStream ExcludeAdmissionWebhookVirtualResources "
    "HPAGeneration HPAOptimizedSelectorStore HPAScaleToZero HugepageAwareEviction KubeProxyIPVS "
    "KubeletInUserNamespace ManifestBasedAdmissionControlConfig MaxUnavailableStatefulSet MemoryQoS "
    "NFTablesNetlink NativeHistograms NodeControllerLeaseCircuitBreaker PersistentVolumeClaimUnusedSinceTime "
    "PodCertificateRequest PodLevelResourceManagers PodLevelResourcesFixDefaulting "
    "PodLevelResourcesFixKubeletQOSClass PodsAPI SELinuxMount StaleControllerConsistencyHPA "
    "StorageCapacityScoring StorageVersionMigrator VolumeLimitScaling WatchListCompression "
    "WebhookRoundTripLoadBalancing !APIServerTracing !AnonymousAuthConfigurableEndpoints !AnyVolumeDataSource "
    "!AuthorizeNodeWithSelectors !AuthorizeWithSelectors !BtreeWatchCache !ConsistentListFromCache "
    "!JobBackoffLimitPerIndex !JobPodReplacementPolicy !JobSuccessPolicy !LogarithmicScaleDown "
    "!OrderedNamespaceDeletion !PodLifecycleSleepAction !PodLifecycleSleepActionAllowZero "
    "!PreventStaticPodAPIReferences !RelaxedDNSSearchValidation !ResilientWatchCacheInitialization "
    "!RetryGenerateName !SchedulerQueueingHints !SidecarContainers !StreamingCollectionEncodingToJSON "
    "!StreamingCollectionEncodingToProtobuf !StructuredAuthenticationConfiguration",
}

GATE_NEEDS = {
    20: "",
    21: "",
    22: "",
    23: "",
    24: "",
    25: "",
    26: "",
    27: "",
    28: "",
    29: "",
    30: "",
    31: "",
    32: "",
    33: "",
    34: "",
    35: "AuthorizeNodeWithSelectors:AuthorizeWithSelectors ClusterTrustBundleProjection:ClusterTrustBundle "
    "DRAAdminAccess:DynamicResourceAllocation DRAConsumableCapacity:DynamicResourceAllocation "
    "DRADeviceBindingConditions:DRAResourceClaimDeviceStatus DRADeviceBindingConditions:DynamicResourceAllocation "
    "DRADeviceTaintRules:DRADeviceTaints DRADeviceTaints:DynamicResourceAllocation "
    "DRAExtendedResource:DynamicResourceAllocation DRAPartitionableDevices:DynamicResourceAllocation "
    "DRAPrioritizedList:DynamicResourceAllocation DRASchedulerFilterTimeout:DynamicResourceAllocation "
    "DeclarativeValidationTakeover:DeclarativeValidation DisableAllocatorDualWrite:MultiCIDRServiceAllocator "
    "GangScheduling:GenericWorkload GracefulNodeShutdownBasedOnPodPriority:GracefulNodeShutdown "
    "InPlacePodLevelResourcesVerticalScaling:InPlacePodVerticalScaling "
    "InPlacePodLevelResourcesVerticalScaling:NodeDeclaredFeatures "
    "InPlacePodLevelResourcesVerticalScaling:PodLevelResources "
    "InPlacePodVerticalScalingAllocatedStatus:InPlacePodVerticalScaling "
    "InPlacePodVerticalScalingExclusiveCPUs:InPlacePodVerticalScaling "
    "InPlacePodVerticalScalingExclusiveMemory:InPlacePodVerticalScaling "
    "InPlacePodVerticalScalingExclusiveMemory:MemoryManager "
    "MatchLabelKeysInPodTopologySpreadSelectorMerge:MatchLabelKeysInPodTopologySpread "
    "PodCertificateRequest:AuthorizeNodeWithSelectors PodLifecycleSleepActionAllowZero:PodLifecycleSleepAction "
    "ProcMountType:UserNamespacesSupport ResourceHealthStatus:DynamicResourceAllocation "
    "RestartAllContainersOnContainerExits:ContainerRestartRules "
    "RestartAllContainersOnContainerExits:NodeDeclaredFeatures "
    "ServiceAccountTokenNodeBinding:ServiceAccountTokenNodeBindingValidation StorageVersionAPI:APIServerIdentity "
    "StructuredAuthenticationConfigurationEgressSelector:StructuredAuthenticationConfiguration "
    "StructuredAuthenticationConfigurationJWKSMetrics:StructuredAuthenticationConfiguration "
    "UnknownVersionInteroperabilityProxy:APIServerIdentity UserNamespacesHostNetworkSupport:UserNamespacesSupport "
    "WindowsCPUAndMemoryAffinity:MemoryManager WindowsGracefulNodeShutdown:GracefulNodeShutdown",
    36: "DRAListTypeAttributes:DynamicResourceAllocation DRANodeAllocatableResources:DynamicResourceAllocation "
    "DRAResourceClaimGranularStatusAuthorization:DRAResourceClaimDeviceStatus "
    "DRAResourceClaimGranularStatusAuthorization:DynamicResourceAllocation "
    "DRAResourcePoolStatus:DynamicResourceAllocation DRAWorkloadResourceClaims:DynamicResourceAllocation "
    "DRAWorkloadResourceClaims:GenericWorkload DeclarativeValidationBeta:DeclarativeValidation "
    "ExtendWebSocketsToKubelet:NodeDeclaredFeatures ImageVolumeWithDigest:ImageVolume "
    "InPlacePodVerticalScalingInitContainers:InPlacePodVerticalScaling "
    "InPlacePodVerticalScalingInitContainers:NodeDeclaredFeatures PodLevelResourceManagers:PodLevelResources "
    "ResourceHealthStatusMessage:ResourceHealthStatus StaleControllerConsistencyDaemonSet:AtomicFIFO "
    "StaleControllerConsistencyJob:AtomicFIFO StaleControllerConsistencyReplicaSet:AtomicFIFO "
    "StaleControllerConsistencyStatefulSet:AtomicFIFO TopologyAwareWorkloadScheduling:GenericWorkload "
    "UserNamespacesHostNetworkSupport:NodeDeclaredFeatures WorkloadAwarePreemption:GangScheduling "
    "WorkloadWithJob:GenericWorkload !InPlacePodVerticalScalingAllocatedStatus:InPlacePodVerticalScaling "
    "!InPlacePodVerticalScalingExclusiveMemory:MemoryManager !WindowsCPUAndMemoryAffinity:MemoryManager",
    37: "CompositePodGroup:GenericWorkload CompositePodGroup:TopologyAwareWorkloadScheduling "
    "DRADerivedAttributes:DynamicResourceAllocation DRADeviceCompatibilityGroups:DRAPartitionableDevices "
    "DRADeviceCompatibilityGroups:DynamicResourceAllocation DRAFractionalCapacityRange:DRAConsumableCapacity "
    "DRAOptionalNodeOperations:DynamicResourceAllocation DRAOptionalNodeOperations:NodeDeclaredFeatures "
    "DRAPartitionableDevicesType:DRAPartitionableDevices DRAPartitionableDevicesType:DRAResourcePoolStatus "
    "DRAPartitionableDevicesType:DynamicResourceAllocation EventedPLEG:PLEGOnDemandRelist "
    "H2CContainerProbe:NodeDeclaredFeatures "
    "InPlacePodVerticalScalingMemoryBackedVolumes:InPlacePodVerticalScaling "
    "InPlacePodVerticalScalingMemoryBackedVolumes:NodeDeclaredFeatures "
    "InPlacePodVerticalScalingSchedulerPreemption:InPlacePodVerticalScaling "
    "KubeletAllocatedPodsEndpoint:InPlacePodVerticalScaling NodeControllerLeaseCircuitBreaker:AtomicFIFO "
    "PodGroupPreemptionPolicy:GenericWorkload PodLevelResourcesFixDefaulting:PodLevelResources "
    "PodLevelResourcesFixKubeletQOSClass:PodLevelResources StaleControllerConsistencyHPA:AtomicFIFO "
    "!AuthorizeNodeWithSelectors:AuthorizeWithSelectors !GangScheduling:GenericWorkload "
    "!PodCertificateRequest:AuthorizeNodeWithSelectors !PodLifecycleSleepActionAllowZero:PodLifecycleSleepAction "
    "!StructuredAuthenticationConfigurationEgressSelector:StructuredAuthenticationConfiguration "
    "!StructuredAuthenticationConfigurationJWKSMetrics:StructuredAuthenticationConfiguration "
    "!WorkloadAwarePreemption:GangScheduling",
}

KUBELET_FLAGS = {
    25: "address allowed-unsafe-sysctls anonymous-auth application-metrics-count-limit authentication-token-webhook "
    "authentication-token-webhook-cache-ttl authorization-mode authorization-webhook-cache-authorized-ttl "
    "authorization-webhook-cache-unauthorized-ttl boot-id-file bootstrap-kubeconfig cert-dir cgroup-driver "
    "cgroup-root cgroups-per-qos client-ca-file cloud-config cloud-provider cluster-dns cluster-domain config "
    "container-hints container-log-max-files container-log-max-size container-runtime container-runtime-endpoint "
    "containerd containerd-namespace contention-profiling cpu-cfs-quota cpu-cfs-quota-period cpu-manager-policy "
    "cpu-manager-policy-options cpu-manager-reconcile-period enable-controller-attach-detach "
    "enable-debugging-handlers enable-load-reader enable-server enforce-node-allocatable event-burst event-qps "
    "event-storage-age-limit event-storage-event-limit eviction-hard eviction-max-pod-grace-period "
    "eviction-minimum-reclaim eviction-pressure-transition-period eviction-soft eviction-soft-grace-period "
    "exit-on-lock-contention experimental-allocatable-ignore-eviction experimental-mounter-path fail-swap-on "
    "feature-gates file-check-frequency global-housekeeping-interval hairpin-mode healthz-bind-address "
    "healthz-port help hostname-override housekeeping-interval http-check-frequency "
    "image-credential-provider-bin-dir image-credential-provider-config image-gc-high-threshold "
    "image-gc-low-threshold image-service-endpoint iptables-drop-bit iptables-masquerade-bit "
    "keep-terminated-pod-volumes kernel-memcg-notification kube-api-burst kube-api-content-type kube-api-qps "
    "kube-reserved kube-reserved-cgroup kubeconfig kubelet-cgroups local-storage-capacity-isolation lock-file "
    "log-cadvisor-usage log-flush-frequency log-json-info-buffer-size log-json-split-stream logging-format "
    "logtostderr machine-id-file make-iptables-util-chains manifest-url manifest-url-header "
    "master-service-namespace max-housekeeping-interval max-open-files max-pods maximum-dead-containers "
    "maximum-dead-containers-per-container memory-manager-policy minimum-container-ttl-duration "
    "minimum-image-ttl-duration node-ip node-labels node-status-max-images node-status-update-frequency "
    "oom-score-adj pod-cidr pod-infra-container-image pod-manifest-path pod-max-pids pods-per-core port "
    "protect-kernel-defaults provider-id qos-reserved read-only-port register-node register-schedulable "
    "register-with-taints registry-burst registry-qps reserved-cpus reserved-memory resolv-conf root-dir "
    "rotate-certificates rotate-server-certificates runonce runtime-cgroups runtime-request-timeout "
    "seccomp-default serialize-image-pulls storage-driver-buffer-duration storage-driver-db storage-driver-host "
    "storage-driver-password storage-driver-secure storage-driver-table storage-driver-user "
    "streaming-connection-idle-timeout sync-frequency system-cgroups system-reserved system-reserved-cgroup "
    "tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file topology-manager-policy "
    "topology-manager-scope v version vmodule volume-plugin-dir volume-stats-agg-period windows-priorityclass "
    "windows-service",
    26: "topology-manager-policy-options !logtostderr",
    27: "!container-runtime !master-service-namespace",
    28: "azure-container-registry-config config-dir",
    29: "",
    30: "log-text-info-buffer-size log-text-split-stream !azure-container-registry-config",
    31: "fail-cgroupv1 !iptables-drop-bit !iptables-masquerade-bit !keep-terminated-pod-volumes",
    32: "",
    33: "",
    34: "!cloud-config !register-schedulable",
    35: "!pod-infra-container-image",
    36: "",
}

KUBE_APISERVER_FLAGS = {
    25: "admission-control admission-control-config-file advertise-address aggregator-reject-forwarding-redirect "
    "allow-metric-labels allow-privileged anonymous-auth api-audiences apiserver-count "
    "audit-log-batch-buffer-size audit-log-batch-max-size audit-log-batch-max-wait audit-log-batch-throttle-burst "
    "audit-log-batch-throttle-enable audit-log-batch-throttle-qps audit-log-compress audit-log-format "
    "audit-log-maxage audit-log-maxbackup audit-log-maxsize audit-log-mode audit-log-path "
    "audit-log-truncate-enabled audit-log-truncate-max-batch-size audit-log-truncate-max-event-size "
    "audit-log-version audit-policy-file audit-webhook-batch-buffer-size audit-webhook-batch-initial-backoff "
    "audit-webhook-batch-max-size audit-webhook-batch-max-wait audit-webhook-batch-throttle-burst "
    "audit-webhook-batch-throttle-enable audit-webhook-batch-throttle-qps audit-webhook-config-file "
    "audit-webhook-initial-backoff audit-webhook-mode audit-webhook-truncate-enabled "
    "audit-webhook-truncate-max-batch-size audit-webhook-truncate-max-event-size audit-webhook-version "
    "authentication-kubeconfig authentication-skip-lookup authentication-token-webhook-cache-ttl "
    "authentication-token-webhook-config-file authentication-token-webhook-version "
    "authentication-tolerate-lookup-failure authorization-mode authorization-policy-file "
    "authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl "
    "authorization-webhook-config-file authorization-webhook-version bind-address cert-dir client-ca-file "
    "cloud-config cloud-provider cloud-provider-gce-l7lb-src-cidrs cloud-provider-gce-lb-src-cidrs "
    "contention-profiling cors-allowed-origins default-not-ready-toleration-seconds "
    "default-unreachable-toleration-seconds default-watch-cache-size delete-collection-workers "
    "disable-admission-plugins disabled-metrics egress-selector-config-file enable-admission-plugins "
    "enable-aggregator-routing enable-bootstrap-token-auth enable-garbage-collector enable-logs-handler "
    "enable-priority-and-fairness encryption-provider-config endpoint-reconciler-type etcd-cafile etcd-certfile "
    "etcd-compaction-interval etcd-count-metric-poll-period etcd-db-metric-poll-interval etcd-healthcheck-timeout "
    "etcd-keyfile etcd-prefix etcd-readycheck-timeout etcd-servers etcd-servers-overrides event-ttl "
    "external-hostname feature-gates goaway-chance help http2-max-streams-per-connection "
    "identity-lease-duration-seconds identity-lease-renew-interval-seconds kubelet-certificate-authority "
    "kubelet-client-certificate kubelet-client-key kubelet-port kubelet-preferred-address-types "
    "kubelet-read-only-port kubelet-timeout kubernetes-service-node-port lease-reuse-duration-seconds "
    "livez-grace-period log-flush-frequency log-json-info-buffer-size log-json-split-stream logging-format "
    "logtostderr master-service-namespace max-connection-bytes-per-sec max-mutating-requests-inflight "
    "max-requests-inflight min-request-timeout oidc-ca-file oidc-client-id oidc-groups-claim oidc-groups-prefix "
    "oidc-issuer-url oidc-required-claim oidc-signing-algs oidc-username-claim oidc-username-prefix "
    "permit-address-sharing permit-port-sharing profiling proxy-client-cert-file proxy-client-key-file "
    "request-timeout requestheader-allowed-names requestheader-client-ca-file requestheader-extra-headers-prefix "
    "requestheader-group-headers requestheader-username-headers runtime-config secure-port "
    "service-account-extend-token-expiration service-account-issuer service-account-jwks-uri "
    "service-account-key-file service-account-lookup service-account-max-token-expiration "
    "service-account-signing-key-file service-cluster-ip-range service-node-port-range "
    "show-hidden-metrics-for-version shutdown-delay-duration shutdown-send-retry-after storage-backend "
    "storage-media-type strict-transport-security-directives tls-cert-file tls-cipher-suites tls-min-version "
    "tls-private-key-file tls-sni-cert-key token-auth-file tracing-config-file v version vmodule watch-cache "
    "watch-cache-sizes",
    26: "encryption-provider-config-automatic-reload !identity-lease-duration-seconds "
    "!identity-lease-renew-interval-seconds !logtostderr",
    27: "debug-socket-path shutdown-watch-termination-grace-period !master-service-namespace",
    28: "authentication-config peer-advertise-ip peer-advertise-port peer-ca-file",
    29: "allow-metric-labels-manifest authorization-config",
    30: "log-text-info-buffer-size log-text-split-stream",
    31: "disable-http2-serving emulated-version storage-initialization-timeout !cloud-provider-gce-l7lb-src-cidrs "
    "!cloud-provider-gce-lb-src-cidrs",
    32: "requestheader-uid-headers service-account-signing-endpoint",
    33: "emulation-forward-compatible runtime-config-emulation-forward-compatible !cloud-config !cloud-provider",
    34: "coordinated-leadership-lease-duration coordinated-leadership-renew-deadline "
    "coordinated-leadership-retry-period",
    35: "min-compatibility-version",
    36: "tls-curve-preferences",
}

KUBE_CONTROLLER_MANAGER_FLAGS = {
    25: "allocate-node-cidrs allow-metric-labels allow-untagged-cloud attach-detach-reconcile-sync-period "
    "authentication-kubeconfig authentication-skip-lookup authentication-token-webhook-cache-ttl "
    "authentication-tolerate-lookup-failure authorization-always-allow-paths authorization-kubeconfig "
    "authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl bind-address "
    "cert-dir cidr-allocator-type client-ca-file cloud-config cloud-provider cloud-provider-gce-lb-src-cidrs "
    "cluster-cidr cluster-name cluster-signing-cert-file cluster-signing-duration cluster-signing-key-file "
    "cluster-signing-kube-apiserver-client-cert-file cluster-signing-kube-apiserver-client-key-file "
    "cluster-signing-kubelet-client-cert-file cluster-signing-kubelet-client-key-file "
    "cluster-signing-kubelet-serving-cert-file cluster-signing-kubelet-serving-key-file "
    "cluster-signing-legacy-unknown-cert-file cluster-signing-legacy-unknown-key-file concurrent-deployment-syncs "
    "concurrent-endpoint-syncs concurrent-ephemeralvolume-syncs concurrent-gc-syncs concurrent-namespace-syncs "
    "concurrent-rc-syncs concurrent-replicaset-syncs concurrent-resource-quota-syncs "
    "concurrent-service-endpoint-syncs concurrent-service-syncs concurrent-serviceaccount-token-syncs "
    "concurrent-statefulset-syncs concurrent-ttl-after-finished-syncs configure-cloud-routes contention-profiling "
    "controller-start-interval controllers disable-attach-detach-reconcile-sync disabled-metrics "
    "enable-dynamic-provisioning enable-garbage-collector enable-hostpath-provisioner enable-leader-migration "
    "enable-taint-manager endpoint-updates-batch-period endpointslice-updates-batch-period "
    "external-cloud-volume-plugin feature-gates flex-volume-plugin-dir help "
    "horizontal-pod-autoscaler-cpu-initialization-period horizontal-pod-autoscaler-downscale-delay "
    "horizontal-pod-autoscaler-downscale-stabilization horizontal-pod-autoscaler-initial-readiness-delay "
    "horizontal-pod-autoscaler-sync-period horizontal-pod-autoscaler-tolerance "
    "horizontal-pod-autoscaler-upscale-delay http2-max-streams-per-connection "
    "insecure-experimental-approve-all-kubelet-csrs-for-group kube-api-burst kube-api-content-type kube-api-qps "
    "kubeconfig large-cluster-size-threshold leader-elect leader-elect-lease-duration leader-elect-renew-deadline "
    "leader-elect-resource-lock leader-elect-resource-name leader-elect-resource-namespace "
    "leader-elect-retry-period leader-migration-config log-flush-frequency log-json-info-buffer-size "
    "log-json-split-stream logging-format logtostderr master max-endpoints-per-slice min-resync-period "
    "mirroring-concurrent-service-endpoint-syncs mirroring-endpointslice-updates-batch-period "
    "mirroring-max-endpoints-per-subset namespace-sync-period node-cidr-mask-size node-cidr-mask-size-ipv4 "
    "node-cidr-mask-size-ipv6 node-eviction-rate node-monitor-grace-period node-monitor-period "
    "node-startup-grace-period node-sync-period permit-address-sharing permit-port-sharing pod-eviction-timeout "
    "profiling pv-recycler-increment-timeout-nfs pv-recycler-minimum-timeout-hostpath "
    "pv-recycler-minimum-timeout-nfs pv-recycler-pod-template-filepath-hostpath "
    "pv-recycler-pod-template-filepath-nfs pv-recycler-timeout-increment-hostpath pvclaimbinder-sync-period "
    "requestheader-allowed-names requestheader-client-ca-file requestheader-extra-headers-prefix "
    "requestheader-group-headers requestheader-username-headers resource-quota-sync-period root-ca-file "
    "route-reconciliation-period secondary-node-eviction-rate secure-port service-account-private-key-file "
    "service-cluster-ip-range show-hidden-metrics-for-version terminated-pod-gc-threshold tls-cert-file "
    "tls-cipher-suites tls-min-version tls-private-key-file tls-sni-cert-key unhealthy-zone-threshold "
    "use-service-account-credentials v version vmodule volume-host-allow-local-loopback volume-host-cidr-denylist",
    26: "concurrent-horizontal-pod-autoscaler-syncs !insecure-experimental-approve-all-kubelet-csrs-for-group "
    "!logtostderr",
    27: "concurrent-node-syncs !enable-taint-manager !pod-eviction-timeout",
    28: "concurrent-cron-job-syncs concurrent-job-syncs concurrent-validating-admission-policy-status-syncs "
    "legacy-service-account-token-clean-up-period",
    29: "allow-metric-labels-manifest",
    30: "disable-force-detach-on-timeout log-text-info-buffer-size log-text-split-stream",
    31: "disable-http2-serving emulated-version !cloud-provider-gce-lb-src-cidrs "
    "!horizontal-pod-autoscaler-downscale-delay !horizontal-pod-autoscaler-upscale-delay "
    "!volume-host-allow-local-loopback !volume-host-cidr-denylist",
    32: "concurrent-daemonset-syncs requestheader-uid-headers",
    33: "",
    34: "",
    35: "concurrent-device-taint-eviction-syncs controller-shutdown-timeout min-compatibility-version",
    36: "concurrent-node-status-updates concurrent-resourceclaim-syncs tls-curve-preferences",
}

KUBE_PROXY_FLAGS = {
    31: "bind-address bind-address-hard-fail boot-id-file cleanup cluster-cidr config config-sync-period "
    "conntrack-max-per-core conntrack-min conntrack-tcp-be-liberal conntrack-tcp-timeout-close-wait "
    "conntrack-tcp-timeout-established conntrack-udp-timeout conntrack-udp-timeout-stream detect-local-mode "
    "enable-dsr feature-gates forward-healthcheck-vip healthz-bind-address healthz-port help hostname-override "
    "init-only iptables-localhost-nodeports iptables-masquerade-bit iptables-min-sync-period iptables-sync-period "
    "ipvs-exclude-cidrs ipvs-min-sync-period ipvs-scheduler ipvs-strict-arp ipvs-sync-period ipvs-tcp-timeout "
    "ipvs-tcpfin-timeout ipvs-udp-timeout kube-api-burst kube-api-content-type kube-api-qps kubeconfig "
    "log-flush-frequency log-json-info-buffer-size log-json-split-stream log-text-info-buffer-size "
    "log-text-split-stream logging-format machine-id-file masquerade-all master metrics-bind-address metrics-port "
    "network-name nodeport-addresses oom-score-adj pod-bridge-interface pod-interface-name-prefix profiling "
    "proxy-mode root-hnsendpoint-name show-hidden-metrics-for-version source-vip v version vmodule "
    "windows-service write-config-to",
    32: "",
    33: "",
    34: "",
    35: "",
    36: "",
}

KUBE_SCHEDULER_FLAGS = {
    25: "allow-metric-labels authentication-kubeconfig authentication-skip-lookup "
    "authentication-token-webhook-cache-ttl authentication-tolerate-lookup-failure "
    "authorization-always-allow-paths authorization-kubeconfig authorization-webhook-cache-authorized-ttl "
    "authorization-webhook-cache-unauthorized-ttl bind-address cert-dir client-ca-file config "
    "contention-profiling disabled-metrics feature-gates help http2-max-streams-per-connection kube-api-burst "
    "kube-api-content-type kube-api-qps kubeconfig leader-elect leader-elect-lease-duration "
    "leader-elect-renew-deadline leader-elect-resource-lock leader-elect-resource-name "
    "leader-elect-resource-namespace leader-elect-retry-period lock-object-name lock-object-namespace "
    "log-flush-frequency log-json-info-buffer-size log-json-split-stream logging-format logtostderr master "
    "permit-address-sharing permit-port-sharing pod-max-in-unschedulable-pods-duration profiling "
    "requestheader-allowed-names requestheader-client-ca-file requestheader-extra-headers-prefix "
    "requestheader-group-headers requestheader-username-headers secure-port show-hidden-metrics-for-version "
    "tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file tls-sni-cert-key v version vmodule "
    "write-config-to",
    26: "!logtostderr",
    27: "",
    28: "!lock-object-name !lock-object-namespace",
    29: "allow-metric-labels-manifest",
    30: "log-text-info-buffer-size log-text-split-stream",
    31: "disable-http2-serving emulated-version",
    32: "requestheader-uid-headers",
    33: "",
    34: "",
    35: "min-compatibility-version",
    36: "tls-curve-preferences",
}
