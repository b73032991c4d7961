---
# What the option dry_run of the check platform_pods needs. RBAC cannot tell a dry run from a real request, and who may
# create pods in kube-system owns the cluster. So the policy, which needs Kubernetes 1.30, holds this login to dry runs.
# For another login, change both the policy's user name and the RoleBinding's subject.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: upgrade-guard-dry-run
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  matchConditions:
    - name: upgrade-guard
      expression: request.userInfo.username == 'system:serviceaccount:default:upgrade-guard'
  validations:
    - expression: request.dryRun == true
      message: This login may only send dry runs.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: upgrade-guard-dry-run
spec:
  policyName: upgrade-guard-dry-run
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: upgrade-guard-dry-run
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: upgrade-guard-dry-run
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: upgrade-guard-dry-run
subjects:
  - kind: ServiceAccount
    name: upgrade-guard
    namespace: default
