# One server, with its state in a volume. Settings come from a Secret named colony. The steps are in
# docs/deploying.md#use-kubernetes, and what the cluster needs is in docs/reference/deployment.md#kubernetes.
apiVersion: v1
kind: Namespace
metadata:
  name: colony
  labels:
    # The baseline level forbids an unconfined container.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: Service
metadata: {name: colony, namespace: colony}
spec:
  selector: {app: colony}
  ports: [{name: http, port: 8080, targetPort: http}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: colony, namespace: colony}
spec:
  replicas: 1 # more need PostgreSQL
  serviceName: colony
  selector:
    matchLabels: {app: colony}
  template:
    metadata:
      labels: {app: colony}
    spec:
      # Kubernetes unmasks /proc only for a pod in a user namespace of its own.
      hostUsers: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60 # phases get 20 seconds, and are then interrupted
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would walk every cache, and open the credentials to the group.
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: colony
          image: registry.example.com/colony:latest # build and push your own
          envFrom: [{secretRef: {name: colony}}]
          ports: [{name: http, containerPort: 8080}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            # The runtime's filter refuses new namespaces. Commands get Colony's own filter.
            seccompProfile: {type: Unconfined}
            # The runtime's profile refuses mounts.
            appArmorProfile: {type: Unconfined}
            # The kernel mounts no new /proc while parts of the old one are masked.
            procMount: Unmasked
          resources:
            # Colony limits each command's memory. A limit here would end the server together with the command.
            requests: {cpu: "2", memory: 8Gi}
          startupProbe: # it listens only once the database is migrated
            httpGet: {path: /healthz, port: http}
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          volumeMounts:
            - {name: data, mountPath: /var/lib/colony}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
