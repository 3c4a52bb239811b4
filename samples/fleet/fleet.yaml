# A fleet of servers for Agones. docs/operating.md says how to make the image and the Secret that it names.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: jarvig
spec:
  replicas: 2
  template:
    spec:
      ports:
        # The server takes its public address from the port of this name.
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        # No health is sent until the level runs. Allow for your longest load.
        initialDelaySeconds: 60
        periodSeconds: 5
        failureThreshold: 3
      counters:
        players:
          count: 0
          capacity: 64
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          terminationGracePeriodSeconds: 10
          securityContext:
            # Lets the server's user read the key.
            fsGroup: 65532
          containers:
            - name: server
              image: registry.example.com/lab-server:1
              args:
                - --listen=0.0.0.0:7777
                - --key=/secret/server.key
                - --max-players=64
                - --metrics=0.0.0.0:9100
                - --empty-seconds=60
                - --pawn=walk
                - --saves=/saves
              ports:
                - name: metrics
                  containerPort: 9100
              resources:
                requests:
                  cpu: "1"
                  memory: 512Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: key
                  mountPath: /secret
                  readOnly: true
                - name: saves
                  mountPath: /saves
          volumes:
            - name: key
              secret:
                secretName: jarvig-key
                defaultMode: 0440
            - name: saves
              emptyDir: {}
