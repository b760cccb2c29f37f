// `maizescan app build` puts onnxruntime-web here.
export * from "onnxruntime-common";
