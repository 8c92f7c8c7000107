// Prints a few values from CLBlast's C++ interface and from clBLAS.
#include <clBLAS.h>
#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>

#include <complex>
#include <iostream>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  std::complex<float> z(1, 2);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof z, &z, nullptr);
  clblast::Scal(1, std::complex<float>(3, 1), buffer, 0, 1, &queue);
  clblasSetup();
  clblasCscal(1, floatComplex(0, 1), buffer, 0, 1, 1, &queue, 0, nullptr, nullptr);
  clblasReadVector(1, sizeof z, buffer, 0, &z, 0, queue, 0, nullptr);

  std::unordered_map<std::string, size_t> single, other, tuned;
  clblast::OverrideParameters(device, "Xdot", clblast::Precision::kSingle,
                              {{"WGS1", 7}, {"WGS2", 9}});
  clblast::RetrieveParameters(device, "Xdot", clblast::Precision::kSingle, single);
  clblast::RetrieveParameters(device, "Xdot", clblast::Precision::kDouble, other);
  clblast::TuneXgemv<float>(&queue, 64, 64, 1, tuned);
  std::cout << z << ' ' << single["WGS2"] << ' ' << other["WGS2"] << ' ' << tuned.size() << '\n';
}
