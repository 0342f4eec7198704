# Syncs an organisation to a volume every night, as a GitHub App.
apiVersion: v1
kind: Secret
metadata:
  name: pz-github
stringData:
  PZ_GITHUB_APP_ID: "12345"
  PZ_GITHUB_PRIVATE_KEY: the text of the App's .pem file
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pz-github
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 50Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: pz-github
spec:
  schedule: "17 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 19800
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 120 # to commit after SIGTERM
          securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
          volumes:
            - { name: data, persistentVolumeClaim: { claimName: pz-github } }
          containers:
            - name: sync
              image: python:3.13 # not the slim one, which lacks git
              workingDir: /data
              volumeMounts:
                - { name: data, mountPath: /data }
              resources:
                requests: { cpu: 500m, memory: 1Gi }
              envFrom:
                - secretRef: { name: pz-github }
              env:
                - { name: WHEEL, value: the address of the wheel }
                - { name: API_URL, value: "https://api.github.com" }
                - { name: TARGET, value: acme/* }
                - { name: DEST, value: lake }
                - { name: MAX_TIME, value: 5h }
              command: [sh, -ec]
              args:
                - |
                  tools=`mktemp -d`
                  pip install --quiet --no-cache-dir --no-deps --target "$tools" "$WHEEL"
                  "$tools/bin/pz-github" sync "$TARGET" --to "$DEST" --max-time "$MAX_TIME" \
                    --url "$API_URL" --set cache_dir=clones &
                  trap 'kill $!; wait $!' TERM
                  # Status 3 has committed what it read. The next night goes on, and a retry now would not help.
                  wait $! || [ $? = 3 ]
